"""HTML as a reader meets it: lines of text and pictures in order, whatever the tags and classes."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement

from idcurate.core.errors import BadFileError

MAX_PAGE_BYTES = 16 * 2**20
HEADINGS = {f"h{level}": level for level in range(1, 7)}
INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "cite", "code", "em", "font", "i", "label", "mark"),
    *("q", "s", "small", "span", "strong", "sub", "sup", "time", "u", "wbr"),
}
UNREAD = ["script", "style", "template", "noscript", "select", "svg", "title"]

warnings.filterwarnings("ignore", category=UnusualUsageWarning)  # such pages get our own message


@dataclass(frozen=True)
class Line:
    text: str
    start: NavigableString
    # From 1 to 6 in a heading, else 0.
    level: int

    def is_inside(self, tag: PageElement) -> bool:
        return is_inside(self.start, tag)


def parse_html(data: bytes, charset: str | None = None) -> BeautifulSoup:
    if len(data) > MAX_PAGE_BYTES:
        raise BadFileError(f"It is too large for a page ({MAX_PAGE_BYTES // 2**20} MB).")
    try:
        return BeautifulSoup(data, "html.parser", from_encoding=charset)
    except ParserRejectedMarkup as error:
        raise BadFileError("It is not readable HTML.") from error


def tidy(text: str) -> str:
    return " ".join(re.sub("[\0\u200b\ufeff\ud800-\udfff]", "", text).split())


def title_of(soup: BeautifulSoup) -> str:
    return tidy(soup.title.get_text()) if soup.title else ""


def attribute(tag: Tag | None, name: str) -> str:
    return " ".join(tag.get_attribute_list(name)).strip() if tag else ""


def is_inside(element: PageElement, tag: PageElement) -> bool:
    return any(parent is tag for parent in element.self_and_parents)


def content_of(soup: BeautifulSoup) -> Tag:
    """The part of the page that is PRADO's, without the Council's frame around it."""
    return soup.find("article", id="prado-top") or soup.main or soup.body or soup


def flow(
    elements: Iterable[PageElement],
    starts_line: Callable[[NavigableString], bool] = lambda text: False,
) -> Iterator[Line | Tag]:
    """Each line of text, and each tag as it opens."""
    run: list[NavigableString] = []
    run_level = 0
    # None marks the end of a block. A stack, since unclosed tags nest too deep for recursion.
    stack: list[tuple[PageElement | None, int]] = [(None, 0)]
    stack += [(element, 0) for element in reversed(list(elements))]
    while stack:
        element, level = stack.pop()
        text = element if type(element) is NavigableString else None
        is_block = isinstance(element, Tag) and element.name not in INLINE
        if run and (element is None or is_block or (text and starts_line(text))):
            yield Line(tidy("".join(run)), run[0], run_level)
            run = []
        if text and (run or tidy(text)):
            run.append(text)
            run_level = level
        elif isinstance(element, Tag) and element.name not in UNREAD:
            yield element
            level = HEADINGS.get(element.name, level)
            stack += [(None, 0)] * is_block
            stack += [(child, level) for child in reversed(element.contents)]


def lines_of(elements: Iterable[PageElement]) -> list[Line]:
    return [item for item in flow(elements) if isinstance(item, Line)]
