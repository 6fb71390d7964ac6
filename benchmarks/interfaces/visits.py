"""Open each page in Chromium, and note how long the server takes over each of its requests."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Request

from benchmarks import pages
from benchmarks.interfaces.caller import Caller
from benchmarks.interfaces.results import Results

VISITS = 3
TABS = "label grid scans team files settings privacy snapshots autolabel findings discoveries map"
LISTS = "core/job core/event core/user classifier/study classifier/modelversion prado/design"
PAGES = [
    *("", "account/", "catalog/", "catalog/health/", "catalog/add/", "designs/{code}/"),
    "datasets/{name}/",
    *(f"datasets/{{name}}/{tab}/" for tab in [*TABS.split(), "text", "compare"]),
    *(f"admin/{model}/" for model in [*LISTS.split(), "labeler/dataset"]),
    "admin/labeler/dataset/1/change/",
    "admin/prado/design/1/change/",
]
OF_A_MODEL_AND_A_STUDY = ["admin/classifier/modelversion/1/change/", "datasets/{name}/compare/1/"]


def visit(results: Results, call: Caller, server: dict[str, Any], paths: list[str]) -> None:
    def note(request: Request) -> None:
        address, timing = urlsplit(request.url), request.timing
        # Pictures are asked for by the dozen, so most of their time is spent in line.
        if request.resource_type == "fetch":
            name = re.sub(r"/[^/]*\d[^/]*", "/{}", address.path.removeprefix("/api/v1/"))
            asked = ",".join(key for key, _ in parse_qsl(address.query))
            seconds = (timing["responseStart"] - timing["requestStart"]) / 1000
            results.add("page's request", f"{request.method} {name} {asked}".strip(), seconds)

    with pages.chromium() as browser:
        page = pages.logged_in(browser, server)
        page.on("requestfinished", note)
        for path in paths * VISITS:
            response = page.goto(f"/{call.filled(path)}", wait_until="networkidle")
            if not (response and response.ok):
                raise RuntimeError(f"/{path} did not open.")
            timing = response.request.timing
            results.add(
                "page", f"/{path}", (timing["responseStart"] - timing["requestStart"]) / 1000
            )
        for milliseconds in pages.key_to_next_scan(page, "heap", 10):
            results.add("browser", "key to next scan", milliseconds / 1000)
        page.close()
    call("DELETE datasets/{name}/leases/")
