"""Read PRADO's pages, fetched or saved, in the markup of any era. Nothing here needs Django."""

from prado.pages.markup import parse_html
from prado.pages.reading import parse_page, read_page
from prado.pages.refusals import ChallengeError, CutOffError, NotFoundError, is_challenge
from prado.pages.results import (
    Issuer,
    IssuerList,
    Kind,
    Listing,
    Page,
    ParsedDesign,
    ParsedPicture,
    Section,
)

__all__ = [
    "ChallengeError",
    "CutOffError",
    "Issuer",
    "IssuerList",
    "Kind",
    "Listing",
    "NotFoundError",
    "Page",
    "ParsedDesign",
    "ParsedPicture",
    "Section",
    "is_challenge",
    "parse_html",
    "parse_page",
    "read_page",
]
