"""Pages as browsers save them: HTML beside a folder of its files, or MHTML."""

import email
import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote

from bs4 import BeautifulSoup

from idcurate.core.errors import BadFileError
from prado.pages.links import resolve
from prado.pages.markup import attribute, parse_html
from prado.pages.reading import read_page
from prado.pages.results import Listing, Page, ParsedDesign

SUFFIXES = {".html", ".htm", ".xhtml", ".mhtml", ".mht"}
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|!-- saved from)", re.I)
_MHTML = re.compile(rb"From: .?Saved by|(^|[\r\n])Content-Type: multipart/related", re.I)
_LINE_END = re.compile(rb"\r*\n|\r")
_FOLDER = re.compile(r"(\./)?(?P<folder>[^/:]*[^/:.][^/:]*)/[^/]+")


@dataclass
class SavedPage:
    designs: list[ParsedDesign] = field(default_factory=list)
    problem: str = ""
    # The folders beside it that hold its logos, styles and pictures.
    folders: set[str] = field(default_factory=set)
    # MHTML's pictures, by unquoted address. None for HTML, whose pictures are files.
    embedded: dict[str, bytes] | None = None


def is_saved_page(path: PurePosixPath, head: bytes) -> bool:
    return path.suffix.lower() in SUFFIXES or bool(_HTML.match(head) or _MHTML.search(head))


def read_saved_page(path: PurePosixPath, data: bytes) -> SavedPage:
    saved, url, charset = SavedPage(), "", None
    try:
        if _MHTML.search(data[:2048]):
            data, url, charset, saved.embedded = _unpack_mhtml(data)
        soup = parse_html(data, charset)
        folders = _folders_used(soup) if saved.embedded is None else set()
        # Its name ends in a word of the browser's language: "_files", "-Dateien", "_fichiers".
        saved.folders = {name for name in folders if name[:-1].startswith(path.stem)}
        if b"<!-- saved from url=" in data[:512]:
            saved.folders = folders
        saved.designs = _designs_on(read_page(soup, data, url))
        saved.folders = folders
    except BadFileError as error:
        saved.problem = str(error)
    return saved


def _designs_on(page: Page) -> list[ParsedDesign]:
    if isinstance(page, ParsedDesign):
        return [page]
    if isinstance(page, Listing) and page.designs:
        return page.designs
    raise BadFileError("No document was found on it. Save a list of documents or one's own page.")


def _folders_used(soup: BeautifulSoup) -> set[str]:
    tags = soup(["img", "script", "link", "iframe"])
    found = (_FOLDER.fullmatch(attribute(t, "src") or attribute(t, "href")) for t in tags)
    return {name for each in found if each for name in (each["folder"], unquote(each["folder"]))}


def _as_mail(data: bytes) -> bytes:
    """Undo what editors and text-mode transfers do to a file, which its first line shows."""
    data = data.removeprefix(BOM_UTF8).lstrip()
    first = _LINE_END.search(data)
    # Otherwise it stays as it is, because some browsers write pictures as raw bytes.
    return data.replace(first[0], b"\r\n") if first and first[0] not in (b"\r\n", b"\n") else data


def _unpack_mhtml(data: bytes) -> tuple[bytes, str, str | None, dict[str, bytes]]:
    try:
        parts = list(email.message_from_bytes(_as_mail(data)).walk())
    except RecursionError as error:
        raise BadFileError("Its parts are nested too deep for a saved page.") from error
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise BadFileError("It is an MHTML file with no page in it.")
    # A long address is folded over several lines.
    addresses = [re.sub(r"\r?\n\s*", "", str(part["Content-Location"] or "")) for part in parts]
    bodies = [part.get_payload(decode=True) for part in parts]
    url, html = addresses[parts.index(page)], bodies[parts.index(page)]
    embedded = {
        unquote(resolve(url, address)): body
        for address, body in zip(addresses, bodies, strict=True)
        if address and isinstance(body, bytes)
    }
    return html if isinstance(html, bytes) else b"", url, page.get_content_charset(), embedded
