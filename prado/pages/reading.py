"""Tell what kind of page this is, and read it."""

from bs4 import BeautifulSoup

from idcurate.core.errors import BadFileError
from prado.pages import documents, links, wording
from prado.pages.lists import read_issuers, read_listing
from prado.pages.markup import attribute, content_of, lines_of, parse_html, title_of
from prado.pages.refusals import refuse_cut_off, refuse_stand_ins
from prado.pages.results import IssuerList, Page


def parse_page(data: bytes, url: str = "", charset: str | None = None) -> Page:
    """Raises BadFileError for a challenge, an error page or markup that is not understood."""
    return read_page(parse_html(data, charset), data, url)


def read_page(soup: BeautifulSoup, data: bytes, url: str) -> Page:
    """For a caller that has parsed `data` already. It takes the navigation out of `soup`."""
    if not data:
        raise BadFileError("It is empty.")
    refuse_stand_ins(soup, data)
    refuse_cut_off(data)
    language = attribute(soup.html, "lang").lower()
    if language and not language.startswith("en"):
        raise BadFileError("It is not in English. Only PRADO's English pages can be read.")
    content = content_of(soup)
    lines = lines_of([content])
    headed = (documents.HEADING.match(line.text) for line in lines)
    if about := next(filter(None, headed), None) or links.CODE.search(title_of(soup)):
        return documents.read_document(content, about["code"].upper(), url)
    listing, issuers = read_listing(content, url), read_issuers(content, url)
    is_of_an_issuer = any(line.level == 1 and wording.ISSUER.fullmatch(line.text) for line in lines)
    if len(issuers) > len(listing.designs) and not is_of_an_issuer:
        return IssuerList(issuers)
    if listing.designs or is_of_an_issuer:
        return listing
    raise BadFileError("It is not a PRADO list or document page in any known markup.")
