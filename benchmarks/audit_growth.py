"""How `audit` grows with the number of scans, on synthetic cached features.

    IDCURATE_HOME=NEW python -m benchmarks.audit_growth DATA SCANS [--fill-only]

A hundred of DATA's scans (see benchmarks.curation_data) are copied row by row. Their suggestions,
fingerprints and embeddings are made up, so this leaves out all that is done on pixels: once for
each scan and likely pair. Of the labels 5% are wrong, and 0.5% of the scans are copies.
"""

import argparse
import resource
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.curation_data import read_truth
from idcurate import home

home.set_up()

from django.db import connection, transaction  # noqa: E402
from django.db.models import Model, OuterRef, Subquery  # noqa: E402

from classifier.findings import auditing, linking, staleness  # noqa: E402
from classifier.models.findings import Profile  # noqa: E402
from classifier.vision.curation.fingerprints import DOCUMENT_WIDTH, PHOTO_WIDTH  # noqa: E402
from classifier.vision.mrz import reading  # noqa: E402
from idcurate.core.inputs import Batch  # noqa: E402
from idcurate.core.progress import Progress  # noqa: E402
from labeler.intake import import_scans  # noqa: E402
from labeler.labels import Decision, import_label  # noqa: E402
from labeler.models import (  # noqa: E402
    Dataset,
    Label,
    Scan,
    Source,
    Suggestion,
    Zone,
)
from prado.importing import import_catalog  # noqa: E402
from prado.models import Design  # noqa: E402

REAL, WRONG_EVERY, DUPLICATE_EVERY, EMBEDDING_WIDTH = 100, 20, 199, 1920
COPIED: list[type[Model]] = [Source, Scan, Label, Suggestion, Profile, Zone]


def fill(data: Path, total: int) -> None:
    rows = [row for row in read_truth(data).values() if row["file"].startswith("scans/")]
    rows = sorted(rows, key=lambda row: row["file"])[:REAL]
    dataset = Dataset.objects.create(name="heap")
    import_catalog(Progress(), Batch.of_paths([data / "catalog"]))
    import_scans(Progress(), dataset, Batch.of_paths([data / row["file"] for row in rows]))
    designs = dict(Design.objects.values_list("code", "pk"))
    with transaction.atomic():
        for scan, row in zip(dataset.scans.order_by("pk"), rows, strict=True):
            design = designs[row["label"]]
            given = design if scan.pk % WRONG_EVERY else design % len(designs) + 1
            import_label(scan, Decision(Label.Kind.DESIGN, given))
            guess = {"design": design, "side": "", "probability": 0.98}
            answer = {"candidates": [guess], "known": True, "twins": False, "quad": row["quad"]}
            scan.suggestions.create(method="matcher", answer=answer, named=design)
            dataset.scans.filter(pk=scan.pk).update(suggested=design, found_quad=row["quad"])
            Zone.objects.create(scan=scan, basis=reading.VERSION)
            Profile.objects.create(scan=scan, quad=row["quad"], length=600)
        bases = Scan.objects.filter(pk=OuterRef("pk")).values_list(staleness.BASIS)
        Profile.objects.update(basis=Subquery(bases))
        for model in COPIED:
            _multiply(model, total // REAL)
        _make_up_prints(dataset)


def _multiply(model: type[Model], times: int) -> None:
    """In SQL, which is twenty times as fast. Each copy's ids are REAL more than the last one's."""
    fields = model._meta.concrete_fields
    values = [
        f'"{field.column}" + n * {REAL}'
        if field.primary_key or field.related_model in COPIED
        else f'"{field.column}"' + " || n" * (field.name == "sha256")
        for field in fields
    ]
    columns, table = ", ".join(f'"{field.column}"' for field in fields), model._meta.db_table
    connection.cursor().execute(
        f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {times - 1})"
        f" INSERT INTO {table} ({columns}) SELECT {', '.join(values)} FROM c CROSS JOIN {table}"
    )


def _make_up_prints(dataset: Dataset) -> None:
    rng = np.random.default_rng(0)
    scans, designs = np.array(dataset.scans.order_by("pk").values_list("pk", "suggested")).T
    prints = rng.integers(-20, 21, (len(scans), PHOTO_WIDTH + DOCUMENT_WIDTH), np.int8)
    looks = rng.integers(-70, 71, (designs.max() + 1, DOCUMENT_WIDTH), np.int8)
    prints[:, PHOTO_WIDTH:] += looks[designs]
    copies = np.arange(REAL, len(scans), DUPLICATE_EVERY)
    prints[copies] = prints[copies - REAL]
    connection.cursor().executemany(
        f"UPDATE {Profile._meta.db_table} SET prints = %s WHERE scan_id = %s",
        [(row.tobytes(), scan) for row, scan in zip(prints, scans.tolist(), strict=True)],
    )


class MadeUpEmbedder:
    def __init__(self, backbone: str) -> None:
        self._noise = np.random.default_rng(0).standard_normal(10**6).astype(np.float16)

    def of_stored(self, scan: Scan) -> Any:
        starts = (scan.suggested_id or 0) * EMBEDDING_WIDTH, scan.pk * 7919 % 990_000
        look, own = (self._noise[start : start + EMBEDDING_WIDTH] for start in starts)
        return (look + own / 2)[None]


def made_up_relation(search: Any, one: int, other: int) -> str | None:
    photos = search._heap.photos
    return "duplicate" if (photos[one] == photos[other]).all() else None


class Steps(Progress):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._step, self._since = "Starting", time.perf_counter()

    def update(self, step: str, done: int, total: int | None) -> None:
        now = time.perf_counter()
        self.seconds[self._step] = self.seconds.get(self._step, 0) + now - self._since
        self._step, self._since = step, now


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scans", type=int)
    parser.add_argument("--fill-only", action="store_true")
    given = parser.parse_args()
    if not Dataset.objects.exists():
        fill(given.data, given.scans)
    if given.fill_only:
        return
    dataset, steps = Dataset.objects.get(), Steps()
    with (
        patch.object(auditing, "suggest"),
        patch.object(linking._Search, "_relate", made_up_relation),
        patch("classifier.embedded.prepare_backbone"),
        patch("classifier.embedded.Embedder", MadeUpEmbedder),
    ):
        auditing.audit(steps, dataset)
    steps.update("", 0, None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{dataset.scans.count():,} scans: {sum(steps.seconds.values()):.1f} s, {peak:.0f} MB")
    print({step: round(seconds, 1) for step, seconds in steps.seconds.items() if seconds > 0.2})
    print(dict(Counter(dataset.findings.values_list("kind", flat=True))))


if __name__ == "__main__":
    main()
