"""Requests to one host: named, spaced, allowed by robots.txt, bounded and retried."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from urllib.parse import urljoin

import requests
from protego import Protego
from urllib3.exceptions import HTTPError
from urllib3.util import Retry, parse_url

from idcurate.core.errors import BadFileError, StoppedError, UsageError
from prado.pages import NotFoundError, is_challenge
from prado.pages.links import resolve
from prado.scraping.terms import CHALLENGED, OTHER_WAYS

AGENT = "idcurate"
ATTEMPTS = 5
MAX_REDIRECTS = 5
MAX_BYTES = 16 * 2**20
SILENCE_SECONDS, RESPONSE_SECONDS = 30, 120
MAX_WAIT_SECONDS = 900
# When this many addresses in a row are refused or out of order, so is the site.
MAX_FAILURES_IN_A_ROW = 8
PASSING = {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}
REDIRECTS = {301, 302, 303, 307, 308}


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def charset(self) -> str:
        header = Message()
        header["Content-Type"] = self.headers.get("Content-Type", "")
        return header.get_content_charset() or ""


class PassingError(BadFileError):
    """Another attempt may succeed."""


class _RefusedError(BadFileError):
    pass


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Even told not to follow a redirect, requests would read its body without a limit."""


class Client:
    def __init__(self, base_url: str, delay: float, on_wait: Callable[[], None]) -> None:
        """`on_wait` is called several times a second while waiting, and may raise to cancel."""
        self._origin = _origin_of(base_url)
        if self._origin is None:
            raise UsageError(f"'{base_url}' is not an http or https address.")
        self._base_url, self._delay, self._on_wait = base_url, delay, on_wait
        self._session = _Session()
        self._session.headers["User-Agent"] = f"{AGENT} (document catalog scraper)"
        self._robots = Protego.parse("")
        self._not_before = 0.0
        self._failures_in_a_row = 0

    def close(self) -> None:
        self._session.close()

    def read_robots(self) -> None:
        try:
            rules = self.get(urljoin(self._base_url, "/robots.txt")).body
        except NotFoundError:
            return
        except BadFileError as error:
            raise StoppedError(
                f"The site's robots.txt cannot be read, so nothing counts as allowed. {error}"
                f" {OTHER_WAYS}"
            ) from error
        self._robots = Protego.parse(rules.decode("utf-8-sig", errors="replace"))
        self._delay = max(self._delay, self._robots.crawl_delay(AGENT) or 0)
        if rate := self._robots.request_rate(AGENT):
            self._delay = max(self._delay, rate.seconds / max(rate.requests, 1))
        self._hold(self._delay)

    def get(
        self,
        url: str,
        conditions: Mapping[str, str] | None = None,
        check: Callable[[Reply], object] = lambda reply: None,
    ) -> Reply:
        """Status 200, or 304 under `conditions`. `check` raises PassingError for a bad body.

        BadFileError is about this address, StoppedError about the whole site.
        """
        try:
            reply = self._with_retries(url, conditions or {}, check)
        except (PassingError, _RefusedError) as error:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                raise StoppedError(
                    f"{MAX_FAILURES_IN_A_ROW} addresses in a row failed, the last being {url}:"
                    f" {error} A later run goes on from here. {OTHER_WAYS}"
                ) from error
            raise
        self._failures_in_a_row = 0
        return reply

    def _with_retries(
        self, url: str, conditions: Mapping[str, str], check: Callable[[Reply], object]
    ) -> Reply:
        def attempt() -> Reply:
            reply = self._follow(url, conditions)
            if reply.status == 200:
                check(reply)
            return reply

        for number in range(1, ATTEMPTS):
            with suppress(PassingError):
                return attempt()
            self._hold(min(max(self._delay, 0.02) * 2**number, MAX_WAIT_SECONDS))
        return attempt()

    def _follow(self, url: str, conditions: Mapping[str, str]) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._request(url, conditions)
            if reply.status == 200 or (reply.status == 304 and conditions):
                return reply
            answer = f"The site answered with status {reply.status}."
            if reply.status in (404, 410):
                raise NotFoundError(answer)
            if reply.status in PASSING:
                self._hold(_retry_after(reply))
                raise PassingError(answer)
            if reply.status not in REDIRECTS or "Location" not in reply.headers:
                raise _RefusedError(answer)
            url = resolve(url, reply.headers["Location"])
        raise BadFileError(f"It redirects more than {MAX_REDIRECTS} times.")

    def _request(self, url: str, conditions: Mapping[str, str]) -> Reply:
        if _origin_of(url) != self._origin:
            raise BadFileError(f"It leads off the site, to {url[:200]}, and was not followed.")
        if not self._robots.can_fetch(_as_sent(url), AGENT):
            raise BadFileError("The site's robots.txt does not allow fetching it.")
        self._wait()
        try:
            with self._session.get(
                url, headers=conditions, stream=True, timeout=SILENCE_SECONDS, allow_redirects=False
            ) as response:
                if response.headers.get("cf-mitigated", "").lower() == "challenge":
                    raise StoppedError(CHALLENGED)
                return Reply(url, response.status_code, response.headers, self._body_of(response))
        except (requests.RequestException, HTTPError) as error:
            raise PassingError(f"The connection failed ({type(error).__name__}).") from error
        finally:
            self._not_before = time.monotonic() + self._delay

    def _body_of(self, response: requests.Response) -> bytes:
        body, deadline = bytearray(), time.monotonic() + RESPONSE_SECONDS
        try:
            # Unlike `iter_content`, this returns what has come, so a trickle meets the deadline.
            while chunk := response.raw.read1(2**16, decode_content=True):
                body += chunk
                self._on_wait()
                if len(body) > MAX_BYTES:
                    raise BadFileError(f"It is larger than {MAX_BYTES // 2**20} MB.")
                if time.monotonic() > deadline:
                    raise PassingError(f"It took more than {RESPONSE_SECONDS} seconds.")
        finally:  # a challenge that is cut off is still one
            if is_challenge(bytes(body)):
                raise StoppedError(CHALLENGED)
        return bytes(body)

    def _hold(self, seconds: float) -> None:
        if seconds > MAX_WAIT_SECONDS:
            raise StoppedError(
                f"The site asks for a pause of {seconds / 60:,.0f} minutes. What was stored so far"
                " is kept: run the scraper again after that, and it goes on from here."
            )
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _wait(self) -> None:
        self._on_wait()
        while (left := self._not_before - time.monotonic()) > 0:
            time.sleep(min(left, 0.25))
            self._on_wait()


def _retry_after(reply: Reply) -> float:
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except (HTTPError, ValueError):
        return 0


def _as_sent(url: str) -> str:
    return requests.Request("GET", url).prepare().url or ""


def _origin_of(url: str) -> tuple[str, str, int] | None:
    """As the library that connects reads it, since URL parsers disagree on odd addresses."""
    try:
        parts = parse_url(_as_sent(url))
    except (requests.RequestException, ValueError):
        return None
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
        return None
    return parts.scheme, parts.host, parts.port or {"http": 80, "https": 443}[parts.scheme]
