"""Walk issuers, lists, document pages and pictures into the catalog."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.db import transaction

from idcurate.core import locks
from idcurate.core.errors import BadFileError, StoppedError, UsageError
from idcurate.core.jobs import CancelledError
from idcurate.core.progress import Progress
from prado.album import Album
from prado.catalog import announce_change, find_design
from prado.models import Design
from prado.pages import Issuer, IssuerList, NotFoundError, ParsedDesign, ParsedPicture
from prado.picture_files import PictureFile
from prado.scraping.client import Client
from prado.scraping.inventory import take_inventory
from prado.scraping.site import Site, end_run, is_resuming
from prado.scraping.terms import OTHER_WAYS
from prado.storing import Tally, describe, publish, store_design
from prado.unused_files import tidied_afterwards

DEFAULT_DELAY = 2.0
ISSUER_LIST = "en/search-by-document-country.html"


def scrape_job(progress: Progress, issuers: list[str]) -> dict[str, Any]:
    result = scrape(progress, issuers, settings.PRADO_URL, DEFAULT_DELAY)
    return {**result, "failed": len(result["failed"])}  # each is in the log


@tidied_afterwards()
def scrape(
    progress: Progress, issuers: Sequence[str], base_url: str, delay: float
) -> dict[str, Any]:
    """All issuers unless some are named. Counts are of designs.

    Raises StoppedError when the site refuses to go on; what was stored by then is in the index.
    """
    crawl = _Crawl(progress, base_url.rstrip("/") + "/", delay)
    # A killed run has stored designs without announcing them.
    was_interrupted = is_resuming()
    try:
        crawl.run({code.strip().upper() for code in issuers})
    except StoppedError:
        progress.log(", ".join(f"{name}: {len(ids)}" for name, ids in crawl.news().items()))
        publish(progress, was_interrupted or any(crawl.news().values()))
        raise
    except (CancelledError, KeyboardInterrupt):
        announce_change()
        raise
    publish(progress, was_interrupted or any(crawl.news().values()))
    counts: dict[str, Any] = dict(crawl.tally.counts())
    failed = counts.pop("failed")
    return {**counts, "withdrawn": len(crawl.withdrawn), "failed": failed}


@contextmanager
def _alone() -> Iterator[None]:
    """Two runs at once would halve the wait between requests."""
    with locks.if_free("scrape") as is_alone:
        if not is_alone:
            raise UsageError("Another scrape is running. Wait for its end, or cancel it.")
        yield


class _Crawl:
    def __init__(self, progress: Progress, base_url: str, delay: float) -> None:
        self.tally = Tally()
        self.withdrawn: set[int] = set()
        self._progress, self._base_url = progress, base_url
        self._position: tuple[str, int, int | None] = ("Reading the list of issuers", 0, None)
        self._client = Client(base_url, delay, on_wait=lambda: progress.update(*self._position))
        self._site = Site(self._client)

    def news(self) -> dict[str, set[int]]:
        added, changed = self.tally.added, self.tally.changed
        return {"added": added, "changed": changed - added, "withdrawn": self.withdrawn}

    def run(self, wanted: set[str]) -> None:
        with _alone(), closing(self._client):
            self._client.read_robots()
            issuers = self._issuers(wanted)
            for number, issuer in enumerate(issuers, 1):
                self._read_issuer(issuer, f"{issuer.code}, issuer {number} of {len(issuers)}")
            end_run([issuer.code for issuer in issuers])

    def _issuers(self, wanted: set[str]) -> list[Issuer]:
        url = urljoin(self._base_url, ISSUER_LIST)
        try:
            page = self._site.list_page(url, "")
            if not isinstance(page, IssuerList):
                raise BadFileError("It does not list issuers.")
        except BadFileError as error:
            end_run([])
            raise StoppedError(f"Cannot read the issuers at {url}. {error} {OTHER_WAYS}") from error
        if unknown := wanted - {issuer.code for issuer in page.issuers}:
            end_run([])
            raise UsageError(f"The site lists no issuer {', '.join(sorted(unknown))}.")
        return [issuer for issuer in page.issuers if not wanted or issuer.code in wanted]

    def _read_issuer(self, issuer: Issuer, step: str) -> None:
        self._position = (step, 0, None)
        inventory = take_inventory(self._site, issuer, self._base_url, self._fail)
        for done, entry in enumerate(inventory.designs.values()):
            self._position = (f"{step}: documents", done, len(inventory.designs))
            self._progress.update(*self._position)
            design = self._read_design(entry)
            if design.withdrawn:
                design.withdrawn = False
                design.save(update_fields=["withdrawn", "updated"])
                self.tally.note(design.pk, differs=True)
            if design.pk in self.tally.added:
                self._progress.log(f"New: {design.code}")
            elif design.pk in self.tally.changed:
                self._progress.log(f"Changed: {design.code}")
        if inventory.is_complete:
            self._withdraw(issuer, set(inventory.designs))

    def _read_design(self, entry: ParsedDesign) -> Design:
        try:
            fetched = self._site.changed_page(entry.url, entry.code[:3])
            if fetched is None:
                return self.tally.design(entry.code)
            page = fetched.page
            if not isinstance(page, ParsedDesign) or page.code != entry.code:
                raise BadFileError(f"It is not the page of {entry.code}.")
        except BadFileError as error:
            self._fail(entry.url, error)
            return self._store_entry(entry)
        failures = len(self.tally.failed)
        if not page.pictures:
            self._store_entry(entry)
        page, kept = self._with_pictures(page)
        with transaction.atomic():
            design = store_design(self.tally, page, kept)
            if len(self.tally.failed) == failures:
                has_thumbnails = any(picture.is_thumbnail for picture in page.pictures)
                fetched.mark_stored(design, is_final=not has_thumbnails)
        return design

    def _store_entry(self, entry: ParsedDesign) -> Design:
        """The list's few fields and thumbnails, for want of better."""
        known = find_design(entry.code)
        if known and known.details:
            return self.tally.design(entry.code)
        return store_design(self.tally, *self._with_pictures(entry))

    def _with_pictures(self, parsed: ParsedDesign) -> tuple[ParsedDesign, dict[str, PictureFile]]:
        """Fetches those that the catalog lacks. The design then names the sizes that it has."""
        known = find_design(parsed.code)
        album = Album(known) if known else None
        pictures, kept = [], {}
        for shown in parsed.pictures:
            picture = shown
            for picture in self._sizes_of(shown, parsed):
                if album and not album.lacks(picture):
                    break
                try:
                    kept[picture.number] = self._site.picture(picture)
                    break
                except BadFileError as error:
                    if picture is shown or not isinstance(error, NotFoundError):
                        self._fail(picture.url, error)
            pictures.append(picture)
        return replace(parsed, pictures=pictures), kept

    def _sizes_of(self, picture: ParsedPicture, parsed: ParsedDesign) -> list[ParsedPicture]:
        """A document page may show only a thumbnail, but the full picture's address is regular."""
        if not (parsed.details and picture.is_thumbnail):
            return [picture]
        url = urljoin(self._base_url, f"images/{parsed.code}/{picture.number}.jpg")
        return [replace(picture, url=url, is_thumbnail=False), picture]

    def _withdraw(self, issuer: Issuer, listed: set[str]) -> None:
        # One that no page of PRADO's ever described is a team's own, whatever its code.
        described = Design.objects.exclude(details=[], category_name="")
        for design in described.filter(code__startswith=f"{issuer.code}-", withdrawn=False):
            if design.code not in listed and not design.is_local:
                describe(design, {"withdrawn": True})
                self.withdrawn.add(design.pk)
                self._progress.log(f"Withdrawn: {design.code}")

    def _fail(self, url: str, reason: object) -> None:
        self.tally.fail(url, reason)
        self._progress.log(f"Failed: {url}: {reason}")
