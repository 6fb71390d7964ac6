"""Read the machine-readable zones of loose pictures, and of a dataset's scans."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import transaction

from classifier.vision.mrz import reading
from classifier.vision.mrz.decoding import Decoded
from idcurate.core import batches
from idcurate.core.errors import BadFileError
from idcurate.core.inputs import Batch, InputFile
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.pictures import Picture
from idcurate.core.progress import Progress
from labeler import suggestions
from labeler.datasets import start_job
from labeler.models import Dataset, Scan, Zone
from labeler.zones import contradicts, digest_of

Line = dict[str, Any]
# Codes that zones have in place of ISO 3166's.
ISSUERS = {"D": "DEU"}
# A suggestion that is less likely is made again once the zone is known.
SETTLED_FROM = 0.9


def read_batch(progress: Progress, batch: Batch) -> Iterator[Line]:
    """A line per picture. That of a bad file has an `error`."""

    def work(file: InputFile) -> list[Line]:
        try:
            return [read_picture(file.name, picture) for picture in file.pictures()]
        except BadFileError as error:
            return [{"file": file.name, **as_line(None), "error": str(error)}]

    for lines in progress.track("Reading zones", batch.map(work), batch.size):
        yield from lines


def read_picture(name: str, picture: Picture) -> Line:
    return {"file": name, "page": picture.page + 1, **as_line(reading.read_zone(picture))}


def as_line(zone: Decoded | None) -> Line:
    if zone is None:
        return {"format": None, "lines": [], "valid": False, "fields": {}, "unconfirmed": []}
    fields = zone.format.fields(zone.text)
    return {
        "format": zone.format.name,
        "lines": zone.lines,
        "valid": zone.valid,
        "fields": fields,
        "unconfirmed": zone.format.unconfirmed(zone.text) if zone.valid else list(fields),
    }


def read_job(progress: Progress, dataset_id: int) -> dict[str, int]:
    return read_dataset(progress, Dataset.objects.get(pk=dataset_id))


def read_dataset(progress: Progress, dataset: Dataset) -> dict[str, int]:
    """Those scans that this reader has not seen yet."""
    unread = dataset.scans.exclude(zone__basis=reading.VERSION).order_by("pk")
    ids, counts = list(unread.values_list("pk", flat=True)), Counter[str]()
    with batches.shared(progress, ids, "read_mrz_batches", dataset_id=dataset.pk) as own:
        counts += _read_all(dataset, own.track("Reading zones", _outcomes(own)))
    for some in batched(own.of_others, 500):
        theirs = Zone.objects.filter(scan__in=some, basis=reading.VERSION)
        counts.update(read=theirs.count(), valid=theirs.exclude(category="").count())
    if own.of_others:
        left = {*own.of_others}.intersection(unread.values_list("pk", flat=True))
        counts += _read_all(dataset, progress.track("Reading zones", _outcomes(sorted(left))))
    return {name: counts[name] for name in ("read", "valid", "unreadable", "to_suggest_again")}


def take_batches(progress: Progress, ids: Iterable[int], dataset_id: int) -> Counter[str]:
    return _read_all(Dataset.objects.get(pk=dataset_id), _outcomes(ids))


def _outcomes(ids: Iterable[int]) -> Iterator[tuple[Scan, Zone | None]]:
    loaded = Scan.objects.select_related("source", "suggested")
    groups = batched(ids, batches.SIZE)
    return parallel_map(_read, (scan for some in groups for scan in loaded.filter(pk__in=some)))


def _read_all(dataset: Dataset, outcomes: Iterable[tuple[Scan, Zone | None]]) -> Counter[str]:
    counts = Counter[str]()
    for some in batched(outcomes, 50):
        rows = {scan: row for scan, row in some if row}
        counts["read"] += len(rows)
        counts["valid"] += sum(bool(row.category) for row in rows.values())
        counts["unreadable"] += len(some) - len(rows)
        counts["to_suggest_again"] += _store(dataset, rows)
    if counts["to_suggest_again"]:
        start_job("suggest", dataset)
    return counts


def _read(scan: Scan) -> tuple[Scan, Zone | None]:
    try:
        zone = reading.read_zone(scan.stored.picture())
    except (BadFileError, FileNotFoundError):
        return scan, None
    row = Zone(scan_id=scan.pk, basis=reading.VERSION)
    if zone and zone.valid:
        row.text = fields = zone.format.fields(zone.text)
        # Specimens and blanks have no number of their own.
        is_numbered = fields["number"].strip("0 ")
        row.digest = digest_of(fields["number"], fields["birth_date"]) if is_numbered else ""
        row.issuer = ISSUERS.get(fields["issuer"], fields["issuer"])
        row.category = _category(fields["code"])
    return scan, row


def _category(code: str) -> str:
    """PRADO's. IP is a passport in the shape of a card."""
    return "A" if code.startswith(("P", "IP")) else "C" if code.startswith("V") else "B"


@transaction.atomic
def _store(dataset: Dataset, rows: dict[Scan, Zone]) -> int:
    """Returns how many scans are to get their suggestions again."""
    keeps = Dataset.objects.filter(pk=dataset.pk, keeps_zone_text=True).exists()
    # A sheet may have been divided meanwhile, or a scan moved.
    now = Scan.objects.filter(pk__in=[scan.pk for scan in rows])
    same = set(now.values_list("pk", "dataset", "width", "height"))
    rows = {s: row for s, row in rows.items() if (s.pk, dataset.pk, s.width, s.height) in same}
    for row in rows.values():
        row.text = row.text if keeps else None
    Zone.objects.filter(scan__in=rows).delete()
    Zone.objects.bulk_create(rows.values())
    doubted = [scan.pk for scan, row in rows.items() if _sheds_light(row, scan)]
    suggestions.forget(Scan.objects.filter(pk__in=doubted))
    return len(doubted)


def _sheds_light(zone: Zone, scan: Scan) -> bool:
    if not (zone.category and scan.suggested_by):
        return False
    design = scan.suggested
    return (
        not design
        or (scan.probability or 0) < SETTLED_FROM
        or contradicts(zone.issuer, zone.category, design.issuer, design.category)
    )
