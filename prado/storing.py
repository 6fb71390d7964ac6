"""Store a design, whichever way it came in, and count what that changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

from django.db import transaction

from idcurate.core import jobs
from idcurate.core.errors import Failure
from idcurate.core.progress import Progress
from prado.album import Album, assign
from prado.catalog import announce_change, find_design
from prado.models import Design
from prado.pages import ParsedDesign, Section, wording
from prado.picture_files import PictureFile

DESCRIBING = ("title", "issuer_name", "category_name", "type_name", "first_issued")


class CatalogImport(TypedDict):
    added: int
    changed: int
    unchanged: int
    failed: list[Failure]


@dataclass
class Tally:
    """The ids of the designs that a run met. A design counts once, however often it came."""

    seen: set[int] = field(default_factory=set)
    added: set[int] = field(default_factory=set)
    changed: set[int] = field(default_factory=set)
    failed: list[Failure] = field(default_factory=list)

    def design(self, code: str) -> Design:
        """Created if it is new."""
        design = find_design(code)
        if design is None:
            design = Design.objects.create(code=code)
            self.added.add(design.pk)
        self.seen.add(design.pk)
        return design

    def album(self, code: str) -> Album:
        added_before = len(self.added)
        return Album(self.design(code), is_new=len(self.added) > added_before)

    def note(self, design_id: int, differs: bool) -> None:
        (self.changed if differs else self.seen).add(design_id)

    def fail(self, file: str, reason: object) -> None:
        self.failed.append({"file": file, "reason": str(reason)})

    def counts(self) -> CatalogImport:
        return {
            "added": len(self.added),
            "changed": len(self.changed - self.added),
            "unchanged": len(self.seen - self.changed - self.added),
            "failed": self.failed,
        }


def publish(progress: Progress, has_changed: bool) -> None:
    """Returns once the matcher can find what was stored."""
    jobs.run_now("update_index", progress)
    if has_changed:
        announce_change()


@transaction.atomic
def store_design(tally: Tally, parsed: ParsedDesign, files: Mapping[str, PictureFile]) -> Design:
    """`files` holds those of its pictures that came with it, by image number."""
    album = tally.album(parsed.code)
    design = album.design
    values = {name: getattr(parsed, name) for name in (*DESCRIBING, "details")}
    if design.details and not parsed.details:  # a list only fills the document page's gaps
        values = {name: value for name, value in values.items() if not getattr(design, name)}
    differs = describe(design, values)
    is_settled = not parsed.details and any(row.caption for row in album.rows)
    for picture in [] if is_settled else parsed.pictures:
        album.place(picture, files.get(picture.number))
    if parsed.details and parsed.pictures:
        album.keep_to({picture.number for picture in parsed.pictures})
    tally.note(design.pk, differs or album.changed)
    return design


def describe(design: Design, values: dict[str, Any]) -> bool:
    """Save the values that are not empty. True if that changed what is known of the design."""
    before, given = design.details, {name: value for name, value in values.items() if value}
    design.details = given.pop("details", before)
    differs = assign(design, given)
    if differs or design.details != before:
        design.save()
    return differs or _undated(design.details) != _undated(before)


def _undated(details: list[Section]) -> list[object]:
    """PRADO generates its pages again without changing them."""
    return [
        (each["heading"], [pair for pair in each["fields"] if pair[0].lower() != wording.GENERATED])
        for each in details
    ]
