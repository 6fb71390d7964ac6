"""Name scans so that they are found after a move, a division of their sheet, or a restore."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from idcurate.core.parallel import batched
from labeler.models import Scan, Source

# A mark keeps only so many hexadecimal digits of the file's SHA-256.
PREFIX = 20


class Mark(NamedTuple):
    scan: int
    dataset: int
    file: str
    page: int
    box: list[int] | None

    def overlaps(self, scan: Scan) -> bool:
        """For a scan of the same file."""
        if self.page != scan.page or not (self.box and scan.box):
            return self.page == scan.page
        # Another catalog finds slightly other corners.
        (left, top, right, bottom), box = self.box, scan.box
        return bool(left < (box[0] + box[2]) / 2 < right and top < (box[1] + box[3]) / 2 < bottom)

    def is_copy(self, scan: Scan) -> bool:
        return (self.box is None) == (scan.box is None) and self.overlaps(scan)


class Hit(NamedTuple):
    """A dataset's copy of a marked file. It may hold a marked page of which it has no scan."""

    source: Source
    doomed: list[Scan]
    survivors: list[Scan]
    # What is to be cut out of its file: the marks that no surviving scan overlaps.
    marks: list[Mark]


def marks_of(ids: Iterable[int]) -> list[Mark]:
    rows = Scan.objects.values_list("pk", "dataset", "source__sha256", "page", "box")
    return [
        Mark(scan, dataset, sha256[:PREFIX], page, box)
        for some in batched(sorted(ids), 500)
        for scan, dataset, sha256, page, box in rows.filter(pk__in=some)
    ]


def hits(marks: Iterable[Mark]) -> Iterator[Hit]:
    by_file = defaultdict(list)
    for mark in marks:
        by_file[mark.file].append(mark)
    listed = Source.objects.values_list("pk", "sha256").iterator(5000)
    ids = [pk for pk, sha256 in listed if sha256[:PREFIX] in by_file]
    for some in batched(ids, 200):
        for source in Source.objects.filter(pk__in=some).prefetch_related("scans"):
            hit = _hit(source, by_file[source.sha256[:PREFIX]])
            if hit.doomed or hit.marks:
                yield hit


def _hit(source: Source, marks: list[Mark]) -> Hit:
    by_page = defaultdict(list)
    for mark in marks:
        by_page[mark.page].append(mark)
    doomed, survivors, staying = [], [], set[int]()
    for scan in source.scans.all():
        own = [mark for mark in by_page[scan.page] if mark.overlaps(scan)]
        if any(scan.pk == mark.scan or scan.dataset_id == mark.dataset for mark in own):
            doomed.append(scan)
        else:
            survivors.append(scan)
            staying.update(mark.scan for mark in own)
    return Hit(source, doomed, survivors, [mark for mark in marks if mark.scan not in staying])
