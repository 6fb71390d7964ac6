"""Find an issuer's documents through whichever lists the site has."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urljoin

from idcurate.core.errors import BadFileError
from prado.pages import Issuer, Listing, NotFoundError, ParsedDesign
from prado.scraping.site import Site

MAX_LISTS = 300
LISTS_OF_ALL = ("all/docs-all.html", "all/index.html")
_LEADS_TO_LISTS = re.compile(r"/([A-Z]{3}/(index\.html)?|docs-per-category\.html)$", re.I)

Fail = Callable[[str, object], None]


@dataclass
class Inventory:
    designs: dict[str, ParsedDesign] = field(default_factory=dict)
    # Only then does a design's absence mean that PRADO has withdrawn it.
    is_complete: bool = True


def take_inventory(site: Site, issuer: Issuer, base_url: str, fail: Fail) -> Inventory:
    folder = urljoin(base_url, f"en/prado-documents/{issuer.code}/")
    # The issuer list's own link shows how the site spells this folder.
    if _is_under(folder, issuer.url):
        folder = issuer.url[: len(folder)]
    for name in LISTS_OF_ALL:
        try:
            site.list_page(folder + name, issuer.code)
        except NotFoundError:
            continue
        except BadFileError as error:
            fail(folder + name, error)
            return Inventory(is_complete=False)
        return _walk(site, issuer, folder + name, "", fail)
    inventory = _walk(site, issuer, issuer.url, folder, fail)
    # Nothing but the count shows that the walk met every category.
    inventory.is_complete &= issuer.count is not None
    return inventory


def _walk(site: Site, issuer: Issuer, start: str, folder: str, fail: Fail) -> Inventory:
    """Reads a list's further pages, and with `folder` all the lists under it."""
    inventory, queue, seen = Inventory(), [start], {start.lower()}
    for url in queue:
        try:
            listing = site.list_page(url, issuer.code)
            if not isinstance(listing, Listing):
                raise BadFileError("It is not a list of documents.")
            own = {each.code: each for each in listing.designs if each.code[:3] == issuer.code}
            inventory.designs = own | inventory.designs
            lists = [u for u in listing.other_lists if folder and _is_under(folder, u)]
            for found in [*listing.further_pages, *lists]:
                if found.lower() not in seen and not found.lower().endswith(LISTS_OF_ALL):
                    seen.add(found.lower())
                    queue.append(found)
            may_be_empty = issuer.count == 0 or (lists and _LEADS_TO_LISTS.search(url))
            if not listing.is_understood or not (own or may_be_empty):
                raise BadFileError("Its markup is not understood, so documents may be missing.")
        except BadFileError as error:
            fail(url, error)
            inventory.is_complete = False
        if len(queue) > MAX_LISTS:
            fail(start, f"It leads to more than {MAX_LISTS} lists.")
            return Inventory(inventory.designs, is_complete=False)
    if inventory.is_complete and len(inventory.designs) < (issuer.count or 0):
        fail(start, f"It shows {len(inventory.designs)} of the {issuer.count} documents announced.")
        inventory.is_complete = False
    return inventory


def _is_under(folder: str, url: str) -> bool:
    return url.lower().startswith(folder.lower())
