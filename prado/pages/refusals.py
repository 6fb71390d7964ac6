"""Pages that stand in for the one that was asked for."""

import re

from bs4 import BeautifulSoup

from idcurate.core.errors import BadFileError
from prado.pages.markup import title_of

# Ordinary pages load Cloudflare's scripts too, so its name is no sign.
_CHALLENGE = re.compile(
    rb"<title[^<>]{0,200}>\s*(browser check|just a moment)"
    rb"|checking your browser before accessing|/orchestrate/chl_page/",
    re.I,
)
_NOT_FOUND = re.compile(r"page not found|404\b|not found", re.I)
_ERROR = re.compile(
    r"[45]\d\d\b|(server |runtime )?error\b|access denied|attention required|service unavailable",
    re.I,
)


class ChallengeError(BadFileError):
    def __init__(self) -> None:
        super().__init__(
            "It is the site's browser check, not PRADO's content. Save it again once that shows."
        )


class NotFoundError(BadFileError):
    pass


class CutOffError(BadFileError):
    pass


def is_challenge(data: bytes) -> bool:
    return bool(_CHALLENGE.search(_ascii_in(data)))


def refuse_stand_ins(soup: BeautifulSoup, data: bytes) -> None:
    if is_challenge(data):
        raise ChallengeError
    title = title_of(soup)
    if _NOT_FOUND.match(title):
        raise NotFoundError("It is the site's error page (Page not found).")
    if _ERROR.match(title):
        raise BadFileError(f"It is an error page ({title[:80]}).")


def refuse_cut_off(data: bytes) -> None:
    text = _ascii_in(data).lower()
    if b"<html" in text and b"</html" not in text:
        raise CutOffError("The page is cut off before its end.")


def _ascii_in(data: bytes) -> bytes:
    return data.replace(b"\0", b"")  # UTF-16 has zeros between the letters
