"""PRADO's addresses, which have outlasted every change of its markup."""

import re
from urllib.parse import urldefrag, urljoin

from bs4 import Tag

from prado.codes import PRADO_CODE
from prado.pages.markup import attribute, tidy

_FLAGS = re.A | re.I
CODE = re.compile(rf"(?<![A-Z])(?P<code>{PRADO_CODE.pattern})", _FLAGS)
DOCUMENT = re.compile(rf"(^|/){CODE.pattern}(/|/index\.html?)?([?#]|$)", _FLAGS)
VIEWER = re.compile(rf"((^|/){CODE.pattern}/|^)image-(?P<number>\d{{1,20}})\.html?", _FLAGS)
ISSUERS_PAGE = re.compile(r"prado-documents/(?P<issuer>[A-Z]{3})(/|$)", _FLAGS)
PICTURE = re.compile(rf"/prado/images/|(^|/)images/{CODE.pattern}/", _FLAGS)
CAPTION = re.compile(r"Image (?P<number>\d{1,20}) of\b ?(?P<name>.*)", _FLAGS)


def resolve(base: str, link: str) -> str:
    """Without a base the link stays as it is. A malformed one becomes empty."""
    try:
        return urldefrag(urljoin(base, link)).url if base else link
    except ValueError:
        return ""


def target_of(link: Tag | None, base: str) -> str:
    return resolve(base, attribute(link, "href")) if attribute(link, "href") else ""


def source_of(image: Tag, base: str) -> str:
    source = attribute(image, "src")
    if not source or source.startswith("data:"):  # a stand-in until it scrolls into view
        source = attribute(image, "data-src")
    return resolve(base, source) if source else ""


def code_in(url: str) -> str:
    """The design that a link to a document page or to the image viewer is about."""
    found = DOCUMENT.search(url) or VIEWER.search(url)
    return (found["code"] or "").upper() if found else ""


def caption_of(image: Tag) -> re.Match[str] | None:
    texts = (tidy(attribute(image, name)) for name in ("alt", "title"))
    return next(filter(None, map(CAPTION.fullmatch, texts)), None)


def number_of(image: Tag, base: str) -> str:
    """PRADO's image number, from the caption, the link to the viewer or the file's name."""
    if found := caption_of(image) or VIEWER.search(target_of(image.find_parent("a"), base)):
        return found["number"]
    digits = re.search(r"\d{1,20}", CODE.sub("", _file_name(source_of(image, base))))
    return digits[0] if digits else ""


def is_thumbnail(url: str) -> bool:
    return bool(re.search("thumb|_archived", _file_name(url), re.I))


def _file_name(url: str) -> str:
    return url.rpartition("/")[2].partition("?")[0]
