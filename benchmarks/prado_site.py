"""A made-up PRADO on a loopback port, with faults on demand.

with PradoSite(designs=8) as site:
    scrape(progress, [], site.url, delay=0)
"""

import hashlib
import re
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

from benchmarks import prado_site_pages as pages
from benchmarks.prado_site_designs import Country, Document, make_countries, picture

_PICTURE = re.compile(r"/prado/images/.*?(?P<number>\d{6})[^/]*\.jpg")
_DOCUMENT = re.compile(r"/prado/en/(?P<code>(?P<issuer>\w{3})-[\w-]+)/index\.html")
_LIST = re.compile(r"/prado/en/prado-documents/(?P<issuer>\w{3})/(?P<rest>.*)")


@dataclass(frozen=True)
class Answer:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    # The connection closes halfway through the body.
    is_cut: bool = False


@dataclass(frozen=True)
class Request:
    path: str
    agent: str
    status: int


def html(text: str, status: int = 200) -> Answer:
    return Answer(text.encode(), status, {"Content-Type": "text/html"})


Fault = Callable[[Answer], Answer]
CHALLENGE = html(pages.CHALLENGE, 403)
NOT_FOUND = html(pages.NOT_FOUND, 404)
PASSING_FAULTS: dict[str, Fault] = {
    "429": lambda answer: Answer(status=429, headers={"Retry-After": "0"}),
    "500": lambda answer: Answer(b"Out of order", 500),
    "cut": lambda answer: replace(answer, is_cut=True),
    "wrong type": lambda answer: replace(answer, headers={"Content-Type": "text/plain"}),
    "wrong content": lambda answer: Answer(b"{}", headers={"Content-Type": "application/json"}),
}


class PradoSite:
    """Change `countries` and the other attributes while it runs, to change the site."""

    def __init__(self, designs: int = 8, per_issuer: int = 2) -> None:
        self.countries = make_countries(designs, per_issuer)
        self.robots = "User-agent: *\nDisallow: /private/\n"
        self.generated = "01.02.2026 10:00:00 CET"
        self.sends_etags = True
        self.page_length = 15
        # By the end of a path: faults that the next requests for it meet, one each.
        self.faults: dict[str, list[Fault]] = defaultdict(list)
        # By the end of a path: what it always answers.
        self.overrides: dict[str, Answer] = {}
        # Every so many requests meet the next of PASSING_FAULTS.
        self.fault_every = 0
        # From this many requests on, every answer is the challenge.
        self.challenge_after: int | None = None
        self.requests: list[Request] = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/prado/"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def documents(self) -> list[Document]:
        return [document for country in self.countries for document in country.documents]

    def answer(self, path: str, etag: str | None) -> Answer:
        number = len(self.requests) + 1
        if self.challenge_after is not None and number > self.challenge_after:
            return CHALLENGE
        fixed = (answer for end, answer in self.overrides.items() if path.endswith(end))
        answer = next(fixed, None) or self.content(path) or NOT_FOUND
        if self.sends_etags and answer.status == 200:
            own = f'"{hashlib.sha256(answer.body).hexdigest()[:16]}"'
            answer = replace(answer, headers={**answer.headers, "ETag": own})
            answer = Answer(status=304) if etag == own else answer
        for end, faults in self.faults.items():
            if faults and path.endswith(end):
                return faults.pop(0)(answer)
        if self.fault_every and number % self.fault_every == 0:
            kinds = list(PASSING_FAULTS.values())
            return kinds[number // self.fault_every % len(kinds)](answer)
        return answer

    def content(self, address: str) -> Answer | None:
        path, query = urlsplit(address.lower())[2:4]
        if path == "/robots.txt":
            return Answer(self.robots.encode(), headers={"Content-Type": "text/plain"})
        if path == "/css/site.css":
            return Answer(b"body { margin: 1em }", headers={"Content-Type": "text/css"})
        if path == "/prado/en/search-by-document-country.html":
            return html(pages.issuer_list(self.countries))
        if (found := _PICTURE.fullmatch(path)) or path == "/images/2020.jpg":
            data = picture(int(found["number"]) if found else 0, "thumb" in path)
            return Answer(data, headers={"Content-Type": "image/jpeg"})
        found = _DOCUMENT.fullmatch(path) or _LIST.fullmatch(path)
        for country in self.countries:
            if found and country.code.lower() == found["issuer"]:
                text = (
                    _list(country, found["rest"], query, self.page_length)
                    if found.re is _LIST
                    else self._document(country, found["code"].upper())
                )
                return html(text) if text else None
        return None

    def _document(self, country: Country, code: str) -> str | None:
        document = next((each for each in country.documents if each.code == code), None)
        return pages.document_page(country, document, self.generated) if document else None


def _list(country: Country, path: str, query: str, length: int) -> str | None:
    documents = country.documents
    if country.era == 2020:
        return _list_by_type(country, path)
    if path != ("all/index.html" if country.era == 2017 else "all/docs-all.html"):
        return None
    if country.era != 2026:
        return pages.listing(country, documents, "../../../")
    number = int(query.removeprefix("page=") or 1)
    shown, rest = documents[(number - 1) * length :], documents[number * length :]
    more = f"?page={number + 1}" if rest else ""
    return pages.listing(country, shown[:length], "../../../", more)


def _list_by_type(country: Country, path: str) -> str | None:
    folders = defaultdict(list)
    for document in country.documents:
        folders[f"{document.category}/{document.type or 'x'}".lower()].append(document)
    if path == "index.html":
        return pages.menu(country, sorted({f"{f[0]}/docs-per-category.html" for f in folders}))
    if path[1:] == "/docs-per-category.html":
        types = [f"{folder[2]}/docs-per-type.html" for folder in folders if folder[0] == path[0]]
        return pages.menu(country, ["../index.html", *types])
    shown = folders.get(path.removesuffix("/docs-per-type.html"))
    return pages.listing(country, shown, "../../../../") if shown else None


def _handler_for(site: PradoSite) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):  # the client hung up or was killed
                super().handle()

        def do_GET(self) -> None:
            answer = site.answer(self.path, self.headers["If-None-Match"])
            site.requests.append(Request(self.path, self.headers["User-Agent"], answer.status))
            self.send_response(answer.status)
            for name, value in {"Content-Length": str(len(answer.body)), **answer.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body[: len(answer.body) // 2] if answer.is_cut else answer.body)
            self.close_connection = answer.is_cut

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler
