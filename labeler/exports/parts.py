"""Exports of parts of documents: crops of their fields, or all but their personal data."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Exists, OuterRef, QuerySet

from idcurate.core.parallel import batched
from idcurate.core.text import inert_cell
from labeler.exports.base import Writer, as_json
from labeler.exports.contents import Contents, Row
from labeler.exports.options import Options
from labeler.models import Field, Placement, Snapshot, SnapshotItem, Text

NO_FIELDS = "Its design has no fields."
NOT_PLACED = "It cannot be laid over its design's reference."


def contents_of(snapshot: Snapshot, options: Options) -> Contents:
    if options.format == "text":
        return Crops(snapshot, options)
    return (Redacted if options.pictures == "redacted" else Contents)(snapshot, options)


class Crops(Contents):
    """A row for each field of each scan."""

    def __init__(self, snapshot: Snapshot, options: Options) -> None:
        # Texts are not frozen, so those of a scan that has moved are another dataset's.
        texts = Text.objects.filter(scan__dataset=snapshot.dataset_id).exclude(text="")
        self._texts = texts if options.automatic else texts.filter(checked=True)
        super().__init__(snapshot, options)
        self.total = self._texts.filter(scan__in=self.items.values("scan")).count()

    def narrowed(self, items: QuerySet[SnapshotItem]) -> QuerySet[SnapshotItem]:
        return items.filter(Exists(self._texts.filter(scan=OuterRef("scan"))))

    def counts(self) -> dict[str, int]:
        return {**super().counts(), "crops": self.total}

    def rows(self) -> Iterator[Row]:
        for some in batched(super().rows(), 500):
            by_scan = {row.scan: row for row in some}
            for text in list(self._texts.filter(scan__in=by_scan).order_by("scan", "pk")):
                yield replace(
                    by_scan[text.scan_id], quad=text.quad, checked=text.checked, text=text
                )


class Redacted(Contents):
    """File names and metadata often name the holder, so they stay behind too."""

    def __init__(self, snapshot: Snapshot, options: Options) -> None:
        self._fields = Field.objects.filter(dataset=snapshot.dataset_id)
        super().__init__(snapshot, options)
        self.metadata_names = []
        self.left_out["not_redactable"] = len(self.unplaced)

    def narrowed(self, items: QuerySet[SnapshotItem]) -> QuerySet[SnapshotItem]:
        placed = Placement.objects.filter(
            scan=OuterRef("scan"),
            reference__design=OuterRef("design"),
            reference__in=self._fields.values("reference"),
        )
        drawn = set(self._fields.values_list("reference__design", flat=True))
        self.unplaced = [
            (scan, label, NOT_PLACED if design in drawn else NO_FIELDS)
            for scan, label, design in items.exclude(Exists(placed))
            .order_by("scan")
            .values_list("scan", "label", "design")
        ]
        return items.filter(Exists(placed))

    def rows(self) -> Iterator[Row]:
        boxes = defaultdict(list)
        for reference, box in self._fields.values_list("reference", "box"):
            boxes[reference].append(box)
        for some in batched(super().rows(), 500):
            placements = Placement.objects.in_bulk([row.scan for row in some])
            for row in some:
                # One that has lost its place just now is missed, which stops the export.
                placed = placements.get(row.scan)
                if placed and (drawn := boxes.get(placed.reference_id or 0)):
                    nameless = replace(row, source="", source_sha256="", metadata={})
                    yield replace(nameless, quad=placed.quad, hidden=[*drawn, *placed.personal])


class LeftOut(Writer):
    """Lists what a redacted export lacks."""

    def begin(self) -> None:
        if isinstance(self.contents, Redacted):
            rows = [(scan, inert_cell(label), why) for scan, label, why in self.contents.unplaced]
            csv.writer(self.text_file("left_out.csv")).writerows(
                [("scan", "label", "reason"), *rows]
            )


class TextLines(Writer):
    usage = (
        "Each picture is one field of a scan, and `Scans` counts those. `train.txt` has a path and "
        "its text on each line, with a tab between, as PaddleOCR reads them. `labels.jsonl` also "
        "has the field's name."
    )

    def add(self, row: Row) -> None:
        assert row.text
        self.text_file(f"{row.split}.txt").write(f"{row.file}\t{row.text.text}\n")
        shared = {
            name: getattr(row, name) for name in ("label", "split", "checked", "scan", "group")
        }
        line = {"file": row.file, "text": row.text.text, "field": row.text.field, **shared}
        self.text_file("labels.jsonl").write(f"{as_json(line)}\n")
