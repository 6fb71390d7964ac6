"""The site's pages and pictures, fetching none that is known to be stored and current."""

import hashlib
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from django.utils import timezone

from idcurate.core.errors import BadFileError
from prado import picture_files
from prado.models import CrawledPage, Design
from prado.pages import CutOffError, NotFoundError, Page, ParsedPicture, parse_html, parse_page
from prado.pages.refusals import refuse_stand_ins
from prado.picture_files import PictureFile
from prado.scraping.client import Client, PassingError, Reply

# An unfinished run is taken up where it ended. What it saw longer ago is asked about again.
RESUMABLE_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Fetched:
    page: Page
    # Not saved until all that the page holds is.
    record: CrawledPage

    def mark_stored(self, design: Design, is_final: bool) -> None:
        """Unless it `is_final`, the next run reads the page again even if it is the same."""
        self.record.design = design
        if not is_final:
            self.record.etag = self.record.last_modified = self.record.sha256 = ""
        self.record.save()


class Site:
    def __init__(self, client: Client) -> None:
        self._client = client

    def list_page(self, url: str, issuer: str) -> Page:
        try:
            record, reply = self._refresh(url, issuer)
        except NotFoundError:  # which lists exist differs by era, and a resumed run need not ask
            CrawledPage.objects.filter(url=url).delete()
            CrawledPage.objects.create(url=url, issuer=issuer, in_run_since=timezone.now())
            raise
        if reply:
            record.body = zlib.compress(reply.body)
            record.save()
        if not record.body:
            raise NotFoundError("The site has no such page.")
        return _parse(zlib.decompress(record.body), record.final_url, record.charset)

    def changed_page(self, url: str, issuer: str) -> Fetched | None:
        record, reply = self._refresh(url, issuer)
        return Fetched(_parse(reply.body, reply.url, reply.charset), record) if reply else None

    def picture(self, picture: ParsedPicture) -> PictureFile:
        reply = self._client.get(picture.url, check=_check_picture)
        return picture_files.keep(reply.body, picture.is_thumbnail)

    def _refresh(self, url: str, issuer: str) -> tuple[CrawledPage, Reply | None]:
        """The page's record, and the reply only if the page differs from what was stored."""
        record = CrawledPage.objects.filter(url=url).first() or CrawledPage(url=url, issuer=issuer)
        if record.in_run_since and timezone.now() - record.in_run_since < RESUMABLE_FOR:
            return record, None
        known = {"If-None-Match": record.etag, "If-Modified-Since": record.last_modified}
        conditions = {name: value for name, value in known.items() if value}
        reply = self._client.get(url, conditions, _check_page)
        record.in_run_since = timezone.now()
        if reply.status == 200:
            record.etag = reply.headers.get("ETag", "")
            record.last_modified = reply.headers.get("Last-Modified", "")
            record.final_url, record.charset = reply.url, reply.charset
            before, record.sha256 = record.sha256, hashlib.sha256(reply.body).hexdigest()
            if record.sha256 != before:
                return record, reply
        record.save()
        return record, None


def is_resuming() -> bool:
    return CrawledPage.objects.filter(in_run_since__isnull=False).exists()


def end_run(issuers: Collection[str]) -> None:
    """The next run asks again about the list of issuers and all pages of these issuers."""
    CrawledPage.objects.filter(issuer__in=["", *issuers]).update(in_run_since=None)


@lru_cache(maxsize=1)  # a page is parsed to check it, and again to use it
def _parse(body: bytes, url: str, charset: str) -> Page:
    return parse_page(body, url, charset or None)


def _check_page(reply: Reply) -> None:
    """Content decides, not its declared type. Where both are wrong, the fault may pass."""
    try:
        _parse(reply.body, reply.url, reply.charset)
    except NotFoundError:
        raise
    except BadFileError as error:
        is_html = reply.body and "html" in reply.headers.get("Content-Type", "")
        if isinstance(error, CutOffError) or not is_html:
            raise PassingError(str(error)) from error
        raise


def _check_picture(reply: Reply) -> None:
    try:
        picture_files.check(reply.body)
    except BadFileError as error:
        refuse_stand_ins(parse_html(reply.body), reply.body)
        raise PassingError(str(error)) from error
