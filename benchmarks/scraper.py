"""Run `scrape_prado` against a made-up site with faults and a challenge, and check the catalog.

python -m benchmarks.scraper [DESIGNS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.prado_site import PradoSite
from benchmarks.prado_site_truth import Entry, entries_in, true_entries
from benchmarks.product import MANAGE, Product

STOPPED = 3


def main(designs: int) -> None:
    with tempfile.TemporaryDirectory() as folder, PradoSite(designs, per_issuer=20) as site:
        home = Path(folder, "home")
        site.fault_every = 101
        site.challenge_after = 2 * designs
        scrape("first run, to the challenge", site, home, status=STOPPED)
        stored = catalog_of(home)
        print(f"  stored {len(stored):,} designs")
        truth = true_entries(site)
        require(bool(stored) and all(truth[code] == stored[code] for code in stored), "first run")

        site.challenge_after = None
        scrape("resumed run", site, home)
        fetched = {part for request in site.requests for part in request.path.split("/")}
        require(not fetched & stored.keys(), "finished designs were not fetched again")
        require(catalog_of(home) == truth, f"all {len(truth):,} designs are as on the site")

        gone = [country.documents.pop().code for country in site.countries[::5]]
        renamed = site.documents[::50]
        for document in renamed:
            document.title += " II"
        counts = scrape("later run", site, home)
        expected = true_entries(site) | {code: truth[code] | {"withdrawn": True} for code in gone}
        require((counts["changed"], counts["withdrawn"]) == (len(renamed), len(gone)), "counts")
        require(not any("/images/" in each.path for each in site.requests), "no picture fetched")
        require(catalog_of(home) == expected, "the catalog follows the site")


def scrape(name: str, site: PradoSite, home: Path, status: int = 0) -> dict[str, Any]:
    site.requests.clear()
    options = ["--accept-terms", "--base-url", site.url, "--delay", "0", "--json"]
    started = time.perf_counter()
    with subprocess.Popen(
        [*MANAGE, "scrape_prado", *options],
        env={**os.environ, "IDCURATE_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        counts: dict[str, Any] = json.loads(b"".join(process.stdout or ()) or b"{}")
        _, ended, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    statuses = dict(sorted(Counter(request.status for request in site.requests).items()))
    print(f"{name}: {len(site.requests):,} requests, {seconds:.0f} s, {megabytes:.0f} MB")
    print(f"  {statuses} {counts}", flush=True)
    require(os.waitstatus_to_exitcode(ended) == status, f"exit status {status}")
    return counts


def catalog_of(home: Path) -> dict[str, Entry]:
    archive = home.with_name("catalog.zip")
    archive.unlink(missing_ok=True)
    Product(home).run("export_catalog", archive)
    return entries_in(archive)


def require(holds: bool, what: str) -> None:
    print(f"  {'ok' if holds else 'WRONG'}: {what}", flush=True)
    if not holds:
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
