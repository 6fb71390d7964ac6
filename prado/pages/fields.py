"""A document page as headings, fields and pictures, found by wording and not by class."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import Tag
from bs4.element import NavigableString, PageElement

from prado.pages import links, wording
from prado.pages.markup import HEADINGS, Line, attribute, flow, is_inside, tidy

MAX_LABEL_LENGTH = 60
_SIDE_ANCHOR = re.compile(r"elem-\d+|info-panel-header")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Field:
    """A remark has an empty label."""

    label: str
    value: str


@dataclass(frozen=True)
class Image:
    tag: Tag


@dataclass(frozen=True)
class SideStart:
    pass


@dataclass(frozen=True)
class _Label:
    text: str
    rest: str
    line: Line


Item = Heading | Field | Image | SideStart
_Token = Heading | _Label | Line | Image | SideStart


def read_items(content: Tag, base: str) -> Iterator[Item]:
    _remove_navigation(content, base)
    tokens = deque(_tokens(content))
    while tokens:
        token = tokens.popleft()
        if isinstance(token, _Label):
            yield Field(token.text, _take_value(token, tokens))
        else:
            yield Field("", token.text) if isinstance(token, Line) else token


def _remove_navigation(content: Tag, base: str) -> None:
    """The contents list repeats the names of sides, and glossary numbers look like values."""
    for frame in content(["nav", "footer"]):
        if not frame.find(string=re.compile(wording.GENERATED, re.I)):
            frame.extract()
    for link in content("a"):
        href = attribute(link, "href")
        if "glossary" in f"{href} {attribute(link, 'class')}".lower():
            if re.fullmatch(r"\W*\d{3}\W*", link.get_text()):
                link.extract()
        elif "#" in href and not (link.img or link.find_parent(HEADINGS) or link(HEADINGS)):
            target = links.target_of(link, base)
            # A browser that saves the page makes these links absolute.
            if href.startswith("#") or target == base or links.DOCUMENT.search(target):
                link.extract()


def _tokens(content: Tag) -> Iterator[_Token]:
    known = content.find_all(string=lambda text: bool(wording.LABEL.fullmatch(tidy(text or ""))))
    styles = {_style(text) for text in known if _is_set_apart(text)}

    def is_label(text: NavigableString) -> bool:
        """A label that is new to us is set like the ones that we know."""
        is_alike = _is_set_apart(text) and _style(text) in styles
        return is_alike or bool(wording.LABEL.fullmatch(tidy(text)))

    for item in flow([content], starts_line=is_label):
        if isinstance(item, Line):
            yield _classified(item, is_label(item.start))
        elif item.name == "img":
            yield Image(item)
        elif _SIDE_ANCHOR.fullmatch(attribute(item, "id") or attribute(item, "name")):
            yield SideStart()


def _classified(line: Line, starts_with_label: bool) -> _Token:
    if starts_with_label or wording.LABEL.fullmatch(line.text):
        label, _, rest = line.text.partition(":")
        return _Label(label.strip(), rest.strip(), line)
    if line.level or wording.names_side(line.text) or line.text.lower() == "validity":
        return Heading(line.text, line.level)
    return line


def _is_set_apart(text: str) -> bool:
    return tidy(text).endswith(":") and len(tidy(text)) <= MAX_LABEL_LENGTH


def _style(text: NavigableString) -> tuple[str, str]:
    tag = text.parent
    return (tag.name if tag else "", attribute(tag, "class"))


def _take_value(label: _Label, tokens: deque[_Token]) -> str:
    """Takes the lines that belong to the label, and leaves those that are remarks."""
    key = label.text.lower()
    if key == wording.FEATURE and not label.rest and tokens and isinstance(tokens[0], Heading):
        name = tokens[0].text
        if not wording.names_side(name):
            tokens.popleft()
            return name
    lines = []
    while tokens and isinstance(line := tokens[0], Line):
        lines.append(line)
        tokens.popleft()
    is_last = not (tokens and isinstance(tokens[0], _Label))
    taken = _value_length(label, lines, is_last) if lines else 0
    tokens.extendleft(reversed(lines[taken:]))
    return "\n".join(filter(None, [label.rest, *(line.text for line in lines[:taken])]))


def _value_length(label: _Label, lines: list[Line], is_last: bool) -> int:
    key = label.text.lower()
    if key in wording.FREE_TEXT and not is_last:
        return len(lines)
    if label.rest:
        return 0
    form = wording.VALUE_FORMS.get(key)
    if form and form.fullmatch(lines[0].text):
        return 1
    cell = label.line.start.find_next(["dd", "td", "div", "p", "span"])
    if cell and not cell.get_text(strip=True):
        return 0
    box: PageElement = lines[0].start
    while box.parent and not is_inside(label.line.start, box.parent):
        box = box.parent
    is_cell = isinstance(box, Tag) and box.name in ("dd", "td")
    if key in (wording.FEATURE, wording.LIGHT) and not is_cell:
        return 0 if form else 1
    if form and is_last and not is_cell:
        return 0
    return sum(line.is_inside(box) for line in lines)
