"""Bring reference pictures into the catalog."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

from django.db import transaction

from idcurate.core import files, jobs, uploads
from idcurate.core.errors import BadFileError, Failure
from idcurate.core.inputs import Batch, InputFile
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from prado.catalog import announce_change, find_design
from prado.codes import ReferenceName, parse_reference_name
from prado.details import apply_details
from prado.models import Design


class CatalogImport(TypedDict):
    added: int
    changed: int
    unchanged: int
    failed: list[Failure]


@dataclass(frozen=True)
class _Stored:
    name: ReferenceName
    sha256: str
    file: str


def import_catalog(progress: Progress, batch: Batch) -> CatalogImport:
    """Counts are of designs. Returns once the matcher can find them."""
    seen: set[int] = set()
    added: set[int] = set()
    changed: set[int] = set()
    failed: list[Failure] = []
    tables: list[InputFile] = []
    outcomes = progress.track("Reading references", parallel_map(_store, batch), batch.size)
    for group in batched(outcomes, 50):
        with transaction.atomic():
            for outcome in group:
                if isinstance(outcome, _Stored):
                    design, is_new = _design_for(outcome.name.code)
                    seen.add(design.pk)
                    if _add_reference(design, outcome):
                        (added if is_new else changed).add(design.pk)
                elif isinstance(outcome, InputFile):
                    tables.append(outcome)
                elif outcome:
                    failed.append(outcome)
    for table in tables:
        for design_id, differs in apply_details(table, failed).items():
            (changed if differs else seen).add(design_id)
    jobs.run_now("update_index", progress)
    if added or changed:
        announce_change()
    return {
        "added": len(added),
        "changed": len(changed - added),
        "unchanged": len(seen - changed - added),
        "failed": failed,
    }


def import_upload(progress: Progress, upload_id: str) -> dict[str, Any]:
    return uploads.consume(upload_id, partial(import_catalog, progress))


def _store(file: InputFile) -> _Stored | InputFile | Failure | None:
    if file.is_table("catalog"):
        return file
    try:
        pictures = file.pictures()
        if not pictures:
            return None
        if len(pictures) > 1:
            raise BadFileError(f"It has {len(pictures)} pages, and a reference is one picture.")
        name = parse_reference_name(file.path.stem)
        pictures[0].gray(64)
    except BadFileError as error:
        return {"file": file.name, "reason": str(error)}
    sha256 = hashlib.sha256(file.data).hexdigest()
    return _Stored(name, sha256, files.write_once("references", sha256, file.data))


def _design_for(code: str) -> tuple[Design, bool]:
    if design := find_design(code):
        return design, False
    return Design.objects.create(code=code), True


def _add_reference(design: Design, stored: _Stored) -> bool:
    side = stored.name.side
    reference, is_new = design.own_references.get_or_create(
        sha256=stored.sha256, private_to=None, defaults={"file": stored.file, "side": side}
    )
    if side and side != reference.side:
        reference.side = side
        reference.save()
        return True
    return is_new
