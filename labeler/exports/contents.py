"""What an export holds: the chosen part of a snapshot, as rows that every format writes."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.functions import Cast

from idcurate.core.geometry import Quad
from idcurate.core.parallel import batched
from idcurate.core.pictures import Box
from labeler import snapshots
from labeler.exports.options import Options
from labeler.models import Snapshot, SnapshotItem, Source, SourceName, Text
from labeler.snapshots import TOO_FEW
from prado.codes import PRADO_CODE
from prado.models import DetailPicture, Reference

# Where labels that are no design go, in place of a split.
OTHER = "other"
AUTOMATIC = Q(given_by=SnapshotItem.GivenBy.MODEL)


@dataclass(slots=True)
class Row:
    """One scan. Until its picture is written, `file` to `quad` describe the imported one."""

    scan: int
    label: str
    side: str
    split: str
    checked: bool
    group: int
    metadata: dict[str, str]
    source: str
    source_sha256: str
    source_page: int
    stored: str
    file: str
    sha256: str
    page: int
    box: Box | None
    width: int
    height: int
    quad: Quad | None
    # Set where the row is the crop of one field.
    text: Text | None = None
    # Boxes to black out, as shares of the straightened document.
    hidden: Sequence[Sequence[float]] = ()


class Contents:
    def __init__(self, snapshot: Snapshot, options: Options) -> None:
        self.snapshot, self.options = snapshot, options
        chosen = snapshot.entries
        if not options.automatic:
            chosen = chosen.exclude(AUTOMATIC)
        if not options.other_labels:
            chosen = chosen.exclude(design=None)
        from_prado = _showing_prado_pictures(chosen)
        self.items = self.narrowed(chosen.filter(erased=False).exclude(pk__in=from_prado))
        self.left_out = {
            "erased": chosen.filter(erased=True).count(),
            "prado_pictures": len(from_prado),
        }
        self.sizes = snapshots.class_sizes(self.items.exclude(design=None))
        self.too_few = snapshots.too_few(self.sizes)
        self.others = _tally(self.items.filter(design=None), "label")
        self.given_by = _tally(self.items, "given_by")
        self.total = self.given_by.total()
        self.classes = sorted(self.sizes.keys() - set(self.too_few))
        # The classes first, so that they are numbered as a loader of class folders numbers them.
        self.labels = list(dict.fromkeys([*self.classes, *self.too_few, *self.others]))
        described = (
            self.items.exclude(metadata={})
            .filter(metadata__isnull=False)
            .values_list(Cast("metadata", TextField()))
        )
        names: set[str] = set()
        for batch in batched(described.iterator(), 2000):
            names.update(*_parsed(text for [text] in batch))
        self.metadata_names = sorted(names)

    def narrowed(self, items: QuerySet[SnapshotItem]) -> QuerySet[SnapshotItem]:
        return items

    def counts(self) -> dict[str, int]:
        counts = snapshots.totals(self.sizes)
        if self.options.other_labels:
            counts[OTHER] = self.others.total()
        if self.options.automatic:
            counts["automatic"] = self.given_by[SnapshotItem.GivenBy.MODEL]
        return counts | {reason: scans for reason, scans in self.left_out.items() if scans}

    def rows(self) -> Iterator[Row]:
        """In the order of the scans' ids. No query stays open while its caller works."""
        small, last, by_model = set(self.too_few), 0, SnapshotItem.GivenBy.MODEL.value
        names = SourceName.objects.filter(source=OuterRef("scan__source")).order_by("pk")
        loaded = self.items.order_by("scan").values_list(
            *("scan", "label", "side", "split", "given_by", "group"),
            Subquery(names.values("name")[:1]),
            *("scan__source__sha256", "scan__source__file"),
            *("scan__page", "scan__width", "scan__height"),
            *(Cast(name, TextField()) for name in ("quad", "metadata", "scan__box")),
        )
        while batch := list(loaded.filter(scan__gt=last)[:2000]):
            last = batch[-1][0]
            parsed = [_parsed([values[column] for values in batch]) for column in (-3, -2, -1)]
            for values, quad, metadata, box in zip(batch, *parsed, strict=True):
                scan, label, side, split, given_by, group = values[:6]
                name, sha256, stored, page, width, height = values[6:12]
                yield Row(
                    scan=scan,
                    label=label,
                    side=side,
                    split=OTHER if not split else TOO_FEW if label in small else split,
                    checked=given_by != by_model,
                    group=group,
                    metadata=metadata or {},
                    source=name,
                    source_sha256=sha256,
                    source_page=page + 1,
                    stored=stored,
                    file=name,
                    sha256=sha256,
                    page=page + 1,
                    box=box and tuple(box),
                    width=width,
                    height=height,
                    quad=quad,
                )


def _parsed(texts: Iterable[str | None]) -> Any:
    """JSON values as a list, in a third of the time that parsing each of them takes."""
    return json.loads(f"[{','.join([text or 'null' for text in texts])}]")


def _tally(items: QuerySet[SnapshotItem], field: str) -> Counter[str]:
    return Counter(dict(items.values_list(field).annotate(Count("pk")).order_by(field)))


def _showing_prado_pictures(items: QuerySet[SnapshotItem]) -> list[int]:
    """Items whose scan is, byte for byte, a catalog picture of a PRADO design."""
    found = set()
    for pictures, code in [
        (Reference.objects.filter(private_to=None), "origin__code"),
        (DetailPicture.objects.all(), "design__code"),
    ]:
        same = Source.objects.filter(sha256__in=pictures.values("sha256"))
        if suspects := list(same.values_list("scans", "sha256")):
            listed = pictures.values_list("sha256", code)
            prado = {sha256 for sha256, code in listed if PRADO_CODE.fullmatch(code)}
            found |= {scan for scan, sha256 in suspects if sha256 in prado}
    return list(items.filter(scan__in=found).values_list("pk", flat=True))
