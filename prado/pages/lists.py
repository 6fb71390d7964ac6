"""The list of issuers, and lists of documents."""

import re
from collections import defaultdict
from itertools import takewhile

from bs4 import Tag
from bs4.element import PageElement

from prado.codes import PRADO_CODE
from prado.pages import links, wording
from prado.pages.markup import lines_of, tidy
from prado.pages.results import Issuer, Listing, ParsedDesign, ParsedPicture

_COUNT = re.compile(r"(?P<rest>.*?)[ (\[]+(?P<count>\d{1,6})( documents?)?[)\]]?")
_FIRST_ISSUED = re.compile(rf"{wording.FIRST_ISSUED} ?:\s*([\d/]+)", re.I)
_PAGING = "a[rel~=next], .pagination a, .pager a, a[href*='?page='], a[href*='&page=']"


def read_issuers(content: Tag, base: str) -> list[Issuer]:
    issuers: dict[str, Issuer] = {}
    for link in content.find_all("a"):
        url, text = links.target_of(link, base), tidy(link.get_text(" "))
        if page := links.ISSUERS_PAGE.search(url):
            code, counted = page["issuer"].upper(), _COUNT.fullmatch(text[:1000])
            if name := wording.issuer_name_in(counted["rest"] if counted else text, code):
                count = int(counted["count"]) if counted else None
                issuers.setdefault(code, Issuer(code, name, url, count))
    return list(issuers.values())


def read_listing(content: Tag, base: str) -> Listing:
    lines = lines_of([content])
    headings = [line.text for line in lines if line.level]
    targets = [(link, links.target_of(link, base)) for link in content.find_all("a")]
    linked: dict[str, list[Tag]] = defaultdict(list)
    codes_under: dict[int, set[str]] = defaultdict(set)
    for link, url in targets:
        if code := links.code_in(url):
            linked[code].append(link)
            for tag in link.self_and_parents:
                codes_under[id(tag)].add(code)
    designs = []
    for code, found in linked.items():
        if to_page := [a for a in found if links.DOCUMENT.search(links.target_of(a, base))]:
            link = max(to_page, key=lambda link: len(link.get_text(strip=True)))
            parts = _entry_around(link, content, codes_under)
            images = [img for a in found for img in a("img")] or _thumbnails_among(parts, base)
            designs.append(_design(code, link, parts, images, headings, base))
    named = {found["code"].upper() for line in lines for found in links.CODE.finditer(line.text)}
    return Listing(
        designs,
        further_pages=[url for a in content.select(_PAGING) if (url := links.target_of(a, base))],
        other_lists=[url for _, url in targets if links.ISSUERS_PAGE.search(url)],
        is_understood={*named, *linked} <= {design.code for design in designs},
    )


def _entry_around(link: Tag, content: Tag, codes_under: dict[int, set[str]]) -> list[PageElement]:
    """The largest element about this document alone, and what follows it up to the next one."""
    own, box = codes_under[id(link)], link
    while box.parent and box.parent is not content and codes_under[id(box.parent)] == own:
        box = box.parent
    rest = takewhile(lambda each: codes_under.get(id(each), own) == own, box.next_siblings)
    return [box, *rest]


def _thumbnails_among(parts: list[PageElement], base: str) -> list[Tag]:
    return [
        image
        for part in parts
        if isinstance(part, Tag)
        for image in ([part] if part.name == "img" else part("img"))
        if image.find_parent(class_="doc-thumbnails")
        or links.PICTURE.search(links.source_of(image, base))
    ]


def _design(
    code: str,
    link: Tag,
    parts: list[PageElement],
    images: list[Tag],
    headings: list[str],
    base: str,
) -> ParsedDesign:
    texts = [line.text for line in lines_of(parts)]
    letters = PRADO_CODE.fullmatch(code)
    assert letters is not None
    # A heading reads "A - Passport > O - ordinary document".
    paths = [heading.partition(">") for heading in headings]
    categories = [*texts, *(category for category, _, _ in paths)]
    issued = _FIRST_ISSUED.search("\n".join(texts))
    title = re.sub(code, "", tidy(link.get_text(" ")), flags=re.I)
    return ParsedDesign(
        code,
        links.target_of(link, base),
        title=tidy(title).strip(" -–:"),
        issuer_name=_first([wording.issuer_name_in(text, code) for text in [*texts, *headings]]),
        category_name=_first([wording.name_after(letters["category"], t) for t in categories]),
        type_name=_first([wording.name_after(letters["type"], type) for _, _, type in paths]),
        first_issued=wording.date_in(issued[1]) if issued else None,
        pictures=_pictures(images, base),
    )


def _pictures(images: list[Tag], base: str) -> list[ParsedPicture]:
    sources = {links.number_of(image, base): links.source_of(image, base) for image in images}
    sources.pop("", None)
    # A pair is front and back, or cover and data page, until the document page says otherwise.
    sides = ["recto", "verso"] if len(sources) == 2 else [""] * len(sources)
    return [
        ParsedPicture(number, url, is_thumbnail=True, side=side)
        for (number, url), side in zip(sources.items(), sides, strict=True)
    ]


def _first(names: list[str]) -> str:
    return next(filter(None, names), "")
