"""A document page: its fields, and what each of its pictures shows."""

import re
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from bs4 import Tag

from idcurate.core.errors import BadFileError
from prado.codes import PRADO_CODE
from prado.pages import links, wording
from prado.pages.fields import Field, Heading, Image, Item, SideStart, read_items
from prado.pages.results import Kind, ParsedDesign, ParsedPicture, Section

HEADING = re.compile(rf"Document ?: ?{links.CODE.pattern}", re.A | re.I)
# The image viewer names the code too, and has fewer.
MIN_KNOWN_LABELS = 2


def read_document(content: Tag, code: str, base: str) -> ParsedDesign:
    page = _Page(base)
    for item in dropwhile(lambda item: not _is_labelled(item), read_items(content, base)):
        if isinstance(item, Field) and item.label.lower() == wording.GENERATED:
            page.close(item)
            break
        page.add(item)
    fields = [pair for section in page.sections for pair in section["fields"]]
    values = {label.lower(): value for label, value in reversed(fields)}
    if sum(map(wording.is_label, values.keys() - {wording.GENERATED})) < MIN_KNOWN_LABELS:
        raise BadFileError(f"It is about {code}, but not a document page with known labels.")
    letters = PRADO_CODE.fullmatch(code)
    assert letters is not None
    return ParsedDesign(
        code,
        base,
        title=" ".join(values.get("title", "").split()),
        issuer_name=wording.issuer_name_in(values.get("issuing country", ""), code),
        category_name=wording.name_after(letters["category"], values.get("document category", "")),
        type_name=wording.name_after(letters["type"], values.get("document type", "")),
        first_issued=wording.date_in(values.get(wording.FIRST_ISSUED, "")),
        details=page.sections,
        pictures=page.pictures(),
    )


def _is_labelled(item: Item) -> bool:
    return isinstance(item, Field) and wording.is_label(item.label)


@dataclass
class _Part:
    """A side up to its first feature, or one feature. Light and remarks hold for all of it."""

    section: str = ""
    feature: str | None = None
    light: str = ""
    remarks: list[str] = field(default_factory=list)
    pictures: list[ParsedPicture] = field(default_factory=list)

    def described(self, picture: ParsedPicture) -> ParsedPicture:
        caption = picture.caption or self.feature or ""
        is_lit = self.light.lower() not in ("", "normal")
        if self.feature is not None or is_lit or wording.names_feature(caption):
            kind = Kind.FEATURE
        else:
            kind = Kind.SIDE if wording.names_side(caption) else Kind.UNKNOWN
        return replace(
            picture,
            kind=kind,
            caption=caption,
            side=wording.side_of(caption) if kind is Kind.SIDE else "",
            section=self.section,
            light=self.light,
            remark="\n".join(self.remarks),
        )


class _Page:
    def __init__(self, base: str) -> None:
        self.sections: list[Section] = [{"heading": "", "fields": []}]
        self._base = base
        self._parts = [_Part()]
        self._side_level, self._side_name = 0, ""

    def add(self, item: Item) -> None:
        match item:
            case SideStart():
                self._parts.append(_Part(self._parts[-1].section))
            case Heading():
                self._add_heading(item)
            case Image():
                self._add_image(item.tag)
            case Field():
                self._add_field(item)

    def close(self, generated: Field) -> None:
        """The credit before the date is about the page, not about its last feature."""
        fields, remarks = self.sections[-1]["fields"], self._parts[-1].remarks
        closing = [[generated.label, generated.value]]
        if remarks and fields[-1:] == [["", remarks[-1]]] and wording.CREDIT.search(remarks[-1]):
            remarks.pop()
            closing.insert(0, fields.pop())
        self.sections.append({"heading": "", "fields": closing})

    def pictures(self) -> list[ParsedPicture]:
        by_number: dict[str, ParsedPicture] = {}
        for part in self._parts:
            for picture in part.pictures:
                by_number.setdefault(picture.number, part.described(picture))
        return list(by_number.values())

    def _add_heading(self, heading: Heading) -> None:
        is_side = wording.names_side(heading.text)
        is_under_side = not is_side and 0 < self._side_level < heading.level
        if wording.names_feature(heading.text) or (is_under_side and self._parts[-1].feature):
            self._add_field(Field("Security features", heading.text))
            return
        if is_side:
            self._side_level, self._side_name = heading.level, heading.text
        self.sections.append({"heading": heading.text, "fields": []})
        self._parts.append(_Part(heading.text))

    def _add_field(self, item: Field) -> None:
        part, key = self._parts[-1], item.label.lower()
        if not key and (caption := links.CAPTION.fullmatch(item.value)):
            part.pictures = [
                replace(each, caption=caption["name"]) if each.number == caption["number"] else each
                for each in part.pictures
            ]
            return
        self.sections[-1]["fields"].append([item.label, item.value])
        if key == wording.FEATURE:
            self._parts.append(_Part(part.section, feature=item.value))
        elif key == wording.LIGHT:
            part.light = item.value
        elif not key:
            part.remarks.append(item.value)

    def _add_image(self, image: Tag) -> None:
        url, caption = links.source_of(image, self._base), links.caption_of(image)
        viewer = links.VIEWER.search(links.target_of(image.find_parent("a"), self._base))
        number = links.number_of(image, self._base)
        if number and (caption or viewer or links.PICTURE.search(url)):
            name = caption["name"] if caption else ""
            if wording.names_side(name) and not wording.is_same_side(name, self._side_name):
                self._side_name = name
                if self._parts[-1].feature is not None:  # a new side with no heading that we know
                    self._add_heading(Heading(name, self._side_level))
            picture = ParsedPicture(number, url, links.is_thumbnail(url), caption=name)
            self._parts[-1].pictures.append(picture)
