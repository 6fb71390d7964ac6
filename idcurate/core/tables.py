"""Read a table the way spreadsheets save it: CSV in any dialect, or .xlsx."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from idcurate.core.errors import BadFileError
from idcurate.core.inputs import ZIP_MAGIC, InputFile
from idcurate.core.text import same_key

HEADER_WITHIN = 30
Grid = list[list[str]]


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    problem: str = ""


def read_table(file: InputFile, required: set[str], synonyms: Mapping[str, str]) -> list[Row]:
    """The rows under the first line that names the `required` columns, without empty ones.

    Columns are keyed in lower case with underscores, after `synonyms`.
    """
    if file.problem:
        raise BadFileError(file.problem)
    for grid in _sheets(file.data) if file.data.startswith(ZIP_MAGIC) else _dialects(file.data):
        for number, cells in enumerate(grid[:HEADER_WITHIN], 1):
            keys = [column_key(cell) for cell in cells]
            header = [synonyms.get(key, key) for key in keys]
            if required <= set(header):
                return _rows(header, grid[number:], number + 1)
    raise BadFileError(f"No row names the columns {' and '.join(sorted(required))}.")


def column_key(heading: str) -> str:
    return re.sub(r"[ -]+", "_", same_key(heading))


def _rows(header: list[str], grid: Grid, first: int) -> list[Row]:
    for column, count in Counter(filter(None, header)).items():
        if count > 1:
            raise BadFileError(f"Row {first - 1}: two columns both mean '{column}'.")
    rows = []
    for number, raw in enumerate(grid, first):
        cells = [cell.replace("\0", "").replace("\xa0", " ").strip() for cell in raw]
        if any(cells):
            named = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
            overflows = any(cells[len(header) :])
            rows.append(Row(number, named, "It has more cells than the header." * overflows))
    return rows


def _dialects(data: bytes) -> Iterator[Grid]:
    from charset_normalizer import from_bytes

    text = str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best())
    fault = None
    for delimiter in ",;\t|":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            yield list(reader)
        except csv.Error as error:
            fault = f"Line {reader.line_num}: {error}."
    if fault:
        raise BadFileError(fault)


def _sheets(data: bytes) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        return [
            [[_as_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True)]
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        ]
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise BadFileError("It is not a readable .xlsx workbook.") from error


def _as_text(cell: object) -> str:
    if isinstance(cell, datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    return "" if cell is None else str(cell)
