"""catalog.csv: titles, issuers and dates for designs."""

import re
from datetime import date

from django.core.exceptions import ValidationError
from django.forms import model_to_dict

from idcurate.core.errors import BadFileError
from idcurate.core.inputs import InputFile
from idcurate.core.tables import Row, read_table
from prado.catalog import find_design
from prado.models import Design

SYNONYMS = {
    "label": "code",
    "design": "code",
    "date": "first_issued",
    "issued": "first_issued",
    "first_issued_on": "first_issued",
}
PRADOS_UNKNOWN_DATE = date(1900, 1, 1)


def read_details(file: InputFile) -> list[Row]:
    return read_table(file, {"code"}, SYNONYMS)


def apply_details(row: Row) -> tuple[Design, bool]:
    """The row's design, and whether the row changed it. Empty cells change nothing."""
    if row.problem:
        raise BadFileError(row.problem)
    design = find_design(row.cells.get("code", ""))
    if design is None:
        raise BadFileError(f"The catalog has no picture of '{row.cells.get('code', '')}'.")
    before = model_to_dict(design)
    for field in ("title", "issuer", "issuer_name"):
        setattr(design, field, row.cells.get(field, getattr(design, field)))
    if issued := row.cells.get("first_issued") or row.cells.get("year"):
        design.year, design.first_issued = parse_issue_date(issued)
    try:
        design.clean_fields(exclude=["key", "search_text"])
    except ValidationError as error:
        raise BadFileError(" ".join(error.messages)) from error
    design.save()
    return design, model_to_dict(design) != before


def parse_issue_date(text: str) -> tuple[int | None, date | None]:
    """The year, and the day where the text names one."""
    if year := re.fullmatch(r"([12]\d{3})(\.0+)?", text):
        return int(year[1]), None
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)([T ].*)?", text):
        readings = {(found[1], found[2], found[3])}
    elif found := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4})( .*)?", text):
        readings = {(found[4], found[3], found[1])}
        if found[2] != ".":  # nobody writes the month first with dots
            readings.add((found[4], found[1], found[3]))
    else:
        readings = set()
    days = {day for reading in readings if (day := _valid_date(*map(int, reading)))}
    if len(days) != 1:
        problem = "could be day first or month first" if days else "is not a date"
        raise BadFileError(f"'{text}' {problem}; write it as YYYY-MM-DD.")
    day = days.pop()
    return (None, None) if day == PRADOS_UNKNOWN_DATE else (day.year, day)


def _valid_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
