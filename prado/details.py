"""catalog.csv: titles, issuers and dates for designs."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import model_to_dict

from idcurate.core.errors import BadFileError, Failure
from idcurate.core.inputs import InputFile
from idcurate.core.parallel import batched
from idcurate.core.tables import Row, read_table
from prado.catalog import find_design
from prado.dates import orders_used, parse_issue_date
from prado.models import Design

SYNONYMS = {
    "label": "code",
    "design": "code",
    "date": "first_issued",
    "issued": "first_issued",
    "first_issued_on": "first_issued",
}


def apply_details(table: InputFile, failed: list[Failure]) -> dict[int, bool]:
    """For each design that the table names, whether it changed. Empty cells change nothing."""
    try:
        rows = read_table(table, {"code"}, SYNONYMS)
    except BadFileError as error:
        failed.append({"file": table.name, "reason": str(error)})
        return {}
    orders = orders_used(map(_issued, rows))
    changed: dict[int, bool] = {}
    for group in batched(rows, 50):
        with transaction.atomic():
            for row in group:
                try:
                    design, differs = _apply(row, orders)
                    changed[design.pk] = differs or changed.get(design.pk, False)
                except BadFileError as error:
                    failed.append({"file": table.name, "reason": f"Row {row.number}: {error}"})
    return changed


def _issued(row: Row) -> str:
    return row.cells.get("first_issued") or row.cells.get("year", "")


def _apply(row: Row, date_orders: list[str]) -> tuple[Design, bool]:
    if row.problem:
        raise BadFileError(row.problem)
    design = find_design(row.cells.get("code", ""))
    if design is None:
        raise BadFileError(f"The catalog has no picture of '{row.cells.get('code', '')}'.")
    before = model_to_dict(design)
    for field in ("title", "issuer", "issuer_name"):
        setattr(design, field, row.cells.get(field, getattr(design, field)))
    if issued := _issued(row):
        design.year, design.first_issued = parse_issue_date(issued, date_orders)
    try:
        design.clean_fields(exclude=["key", "search_text"])
    except ValidationError as error:
        faults = [f"{field}: {texts[0]}" for field, texts in error.message_dict.items()]
        raise BadFileError(" ".join(faults)) from error
    design.save()
    return design, model_to_dict(design) != before
