"""A design's shared pictures, and where one that arrives belongs among them.

What a person decided stands. A picture that is set aside stays so, and the only reference that an
import demotes is a list's thumbnail, which nothing but its position had vouched for.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from django.db.models import Model

from prado.models import Design, DetailPicture, Reference
from prado.pages import Kind, ParsedPicture
from prado.picture_files import PictureFile, holds_thumbnail

Row = Reference | DetailPicture


def assign(row: Model, values: dict[str, Any]) -> bool:
    """Set fields, with text cut to their length. True if any differs from before."""
    before = [getattr(row, name) for name in values]
    for name, value in values.items():
        limit = getattr(row._meta.get_field(name), "max_length", None)
        setattr(row, name, value[:limit] if isinstance(value, str) else value)
    return before != [getattr(row, name) for name in values]


class Album:
    """Arrivals are compared with what the design had before, not with each other."""

    def __init__(self, design: Design, is_new: bool = False) -> None:
        self.design = design
        self.changed = False
        shared = [] if is_new else list(design.own_references.filter(private_to=None))
        self.rows: list[Row] = [] if is_new else [*shared, *design.detail_pictures.all()]
        self._references = {each.sha256: each for each in shared}

    def lacks(self, picture: ParsedPicture) -> bool:
        """Whether it has no picture of that number, or only a smaller one."""
        numbered = [row for row in self.rows if row.number == picture.number]
        return all(holds_thumbnail(row) and not picture.is_thumbnail for row in numbered)

    def place(self, picture: ParsedPicture, file: PictureFile | None) -> None:
        """Without `file`, it only describes a picture that is here already."""
        row = self._find(picture, file)
        if row is None:
            if file:
                self._add(picture, file)
            return
        row = self._described(row, picture)
        if file and holds_thumbnail(row) and not file.is_thumbnail:
            self._replace_thumbnail(row, file)

    def keep_to(self, numbers: Collection[str]) -> None:
        """Of what a document page does not show, drop the features and doubt the thumbnails."""
        for row in [row for row in self.rows if row.number and row.number not in numbers]:
            if _is_from_a_list(row):
                self._described(row, ParsedPicture(row.number, kind=Kind.UNKNOWN))
            elif _is_feature(row):
                self._remove(row)

    def _find(self, picture: ParsedPicture, file: PictureFile | None) -> Row | None:
        numbered = [row for row in self.rows if picture.number and row.number == picture.number]
        identical = [row for row in self.rows if file and row.sha256 == file.sha256]
        exact = [row for row in identical if row.number == picture.number]
        if file and picture.kind is Kind.SIDE and not (picture.caption or picture.is_thumbnail):
            # A number in a file's name may be a team's own, and need not be unique.
            numbered = [row for row in numbered if not _is_from_a_folder(row)]
        # A feature may reuse another's picture, or that of a side.
        if picture.kind is Kind.FEATURE:
            identical = [row for row in identical if not row.number]
        elif picture.caption:
            identical = [row for row in identical if not _is_feature(row)]
        return next(iter([*exact, *numbered, *identical]), None)

    def _replace_thumbnail(self, row: Row, file: PictureFile) -> None:
        if isinstance(row, DetailPicture):
            self._update(row, {"sha256": file.sha256, "file": file.name})
            return
        self._remove(row)
        known = {"number": row.number, "caption": row.caption}
        twin = next((r for r in self.rows if r.sha256 == file.sha256 and not _is_feature(r)), None)
        if twin is None:
            # A new row, because the index takes a reference's id for the identity of its pixels.
            self._add_reference(file, side=row.side, **known)
        elif not twin.number:
            self._update(twin, known)

    def _described(self, row: Row, picture: ParsedPicture) -> Row:
        file = PictureFile(row.sha256, row.file)
        is_demoted = _is_from_a_list(row) and picture.kind is not Kind.SIDE
        is_promoted = _is_feature(row) and picture.kind is Kind.SIDE and bool(picture.caption)
        if is_demoted or is_promoted:
            self._remove(row)
            return self._add(replace(picture, number=picture.number or row.number), file)
        values = {"number": row.number or picture.number}
        if picture.caption and values["number"] == picture.number:
            values["caption"] = picture.caption
            if isinstance(row, DetailPicture):
                values |= _context(picture)
        if isinstance(row, Reference) and _says_more_of_the_side(picture, row):
            values["side"] = picture.side
        self._update(row, values)
        return row

    def _add(self, picture: ParsedPicture, file: PictureFile) -> Row:
        known = {"number": picture.number, "caption": picture.caption}
        if picture.kind is Kind.SIDE:
            known["side"] = picture.side
            return self._add_reference(file, is_thumbnail=picture.is_thumbnail, **known)
        row = DetailPicture(design=self.design, sha256=file.sha256, file=file.name)
        row.is_feature = picture.kind is Kind.FEATURE
        self._update(row, known | _context(picture))
        return row

    def _add_reference(self, file: PictureFile, **values: Any) -> Reference:
        row = self._references.get(file.sha256)
        if row is None or row.pk is None:  # none, or deleted just now
            row = Reference(origin=self.design, sha256=file.sha256, file=file.name)
            self._update(row, values)
            self._references[file.sha256] = row
        return row

    def _update(self, row: Row, values: dict[str, Any]) -> None:
        if assign(row, values) or row.pk is None:
            row.save()
            self.changed = True

    def _remove(self, row: Row) -> None:
        self.rows = [each for each in self.rows if each is not row]
        row.delete()
        self.changed = True


def _context(picture: ParsedPicture) -> dict[str, str]:
    return {"section": picture.section, "light": picture.light, "remark": picture.remark}


def _says_more_of_the_side(picture: ParsedPicture, row: Reference) -> bool:
    """A caption counts when it is first seen, a file's name always, a place in a list never."""
    if picture.caption:
        return _is_from_a_list(row) or bool(picture.side and not row.caption)
    return bool(picture.side) and not picture.is_thumbnail


def _is_feature(row: Row) -> bool:
    return isinstance(row, DetailPicture) and row.is_feature


def _is_from_a_list(row: Row) -> bool:
    return isinstance(row, Reference) and row.is_thumbnail and not row.caption


def _is_from_a_folder(row: Row) -> bool:
    return isinstance(row, Reference) and not (row.caption or holds_thumbnail(row))
