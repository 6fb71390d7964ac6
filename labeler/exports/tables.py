"""A line for each scan: the manifest that every export has, CSV and JSON Lines."""

import csv

from idcurate.core.text import inert_cell
from labeler.exports.base import Writer, as_json
from labeler.exports.contents import Row

MANIFEST = "manifest.csv"
METADATA = "metadata_"
CORNERS = [f"{axis}{corner}" for corner in "1234" for axis in "xy"]


class _Table(Writer):
    """Users' text is kept from running as a formula. Numbers stay numbers."""

    name: str
    columns: list[str]

    def cells(self, row: Row) -> list[object]:
        raise NotImplementedError

    def begin(self) -> None:
        self._names = self.contents.metadata_names
        self._write = csv.writer(self.text_file(self.name)).writerow
        self._write([*self.columns, *(METADATA + name for name in self._names)])

    def add(self, row: Row) -> None:
        self._write(self.cells(row) + [inert_cell(row.metadata.get(n, "")) for n in self._names])


class Manifest(_Table):
    name = MANIFEST
    columns = [
        *("file", "sha256", "source", "source_sha256", "label", "side", "split"),
        *("checked", "scan", "group", "source_page"),
    ]

    def cells(self, row: Row) -> list[object]:
        return [
            *(inert_cell(row.file), row.sha256, inert_cell(row.source), row.source_sha256),
            *(inert_cell(row.label), row.side, row.split, "true" if row.checked else "false"),
            *(row.scan, row.group, row.source_page),
        ]


class Csv(_Table):
    usage = '`pandas.read_csv("labels.csv")`, or any spreadsheet.'
    name = "labels.csv"
    columns = [
        *("file", "label", "side", "split", "checked", "scan", "group"),
        *("page", "box", "width", "height", *CORNERS),
    ]

    def cells(self, row: Row) -> list[object]:
        corners = [f"{value:.1f}" for corner in row.quad or [] for value in corner]
        return [
            *(inert_cell(row.file), inert_cell(row.label), row.side, row.split),
            *("true" if row.checked else "false", row.scan, row.group, row.page),
            *(row.box and as_json(row.box), row.width, row.height),
            *(corners or [""] * len(CORNERS)),
        ]


class JsonLines(Writer):
    usage = '`pandas.read_json("labels.jsonl", lines=True)`.'
    fields = [
        *("file", "label", "side", "split", "checked", "scan", "group"),
        *("page", "box", "width", "height", "quad", "metadata"),
    ]

    def add(self, row: Row) -> None:
        line = as_json({name: getattr(row, name) for name in self.fields})
        self.text_file("labels.jsonl").write(f"{line}\n")
