"""Five annotators with no pauses on a large dataset, while a suggest job runs.

The scans are copies of a few hundred generated photos, with suggestions spread over the catalog.
Half are labelled already. Pictures are not fetched. With DATABASE_URL, give it an empty database
and a superuser's role.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import Any

from benchmarks.product import Api, Product, report
from idcurate import home

TARGET_MILLISECONDS, OVERVIEW_MILLISECONDS = 100, 500
OVERVIEW = {"counts": "", "dashboard": "dashboard/", "team": "people/"}
PEOPLE = [f"annotator{number}" for number in range(5)]
TIMED = ("next", "save", "grid page", "filtered page")
ORDERS = ("imported", "design", "unsure", "random", "imported")


def annotate(api: Api, person: int, codes: list[str], seconds: float) -> list[int]:
    """Returns the ids of the scans that were handed out."""
    given: list[int] = []
    chance, end = random.Random(person), time.monotonic() + seconds

    def call(name: str, method: str, path: str, body: Any = None) -> Any:
        sent = json.dumps(body).encode() if body else b""
        return json.loads(api.call(name, method, f"datasets/heap/{path}", sent))

    def save(name: str, scans: list[dict[str, Any]]) -> None:
        given.extend(scan["id"] for scan in scans)
        labels = [
            {"id": s["id"], "version": s["version"], "label": s["suggested"] or "noprado"}
            for s in scans
        ]
        if refused := call(name, "PUT", f"steps/{uuid.uuid4()}/", {"labels": labels})["refused"]:
            raise RuntimeError(refused)

    while time.monotonic() < end:
        for _ in range(5):
            save("save", [call("next", "POST", f"next/?order={ORDERS[person]}")])
        save("save a grid", call("grid page", "POST", "grid/")["scans"])
        code = chance.choice(codes)
        filters = [
            *(f"label={code}", f"suggested={code}", f"issuer={code[:3]}", "flag=disagree"),
            *("state=open&max_probability=0.6", f"person={chance.choice(PEOPLE)}"),
            *(f"file={chance.randrange(1000)}7", "state=labelled", "flag=unframed"),
            f"since={date.today()}",
        ]
        call("filtered page", "GET", f"scans/?brief=true&limit=40&{chance.choice(filters)}")
    return given


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=200_000)
    parser.add_argument("--designs", type=int, default=2400)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--keep", type=Path, help="a data folder to fill once and use again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        os.environ["IDCURATE_HOME"] = str(folder)
        home.set_up()
        from benchmarks.team_data import fill  # needs Django

        codes = fill(options.scans, options.designs, PEOPLE)
        product = Product(folder)
        with product.serving() as server:
            admin = Api(product, server["address"])
            team = [Api(product, server["address"], name, "--dataset", "heap") for name in PEOPLE]
            job = json.loads(
                admin.call("start", "POST", "datasets/heap/jobs/", b'{"kind": "suggest"}')
            )

            def suggested() -> int:
                found = json.loads(admin.call("job", "GET", f"jobs/{job['id']}/"))
                return int(found["done"]) if found["step"] == "Suggesting" else 0

            while not (before := suggested()):
                time.sleep(1)
            with ThreadPoolExecutor(len(team)) as pool:
                work = [
                    pool.submit(annotate, api, n, codes, options.seconds)
                    for n, api in enumerate(team)
                ]
                given = Counter(scan for each in work for scan in each.result())
            print(f"The job made {suggested() - before:,} suggestions meanwhile.")
            admin.call("cancel", "POST", f"jobs/{job['id']}/cancel/")
            while json.loads(admin.call("jobs", "GET", "jobs/?state=running"))["results"]:
                time.sleep(1)
            for name, path in [*OVERVIEW.items()] * 20:
                admin.call(name, "GET", f"datasets/heap/{path}")
    slowest_overview = max(report(name, admin.times[name]) for name in OVERVIEW)
    twice = sum(times > 1 for times in given.values())
    print(f"{len(given):,} scans labelled with no error; {twice} given twice.")
    slow = {
        name: report(name, [t for api in team for t in api.times[name]]) for name in team[0].times
    }
    print(f"Target for {', '.join(TIMED)}: p95 under {TARGET_MILLISECONDS} ms")
    print(f"Target for {', '.join(OVERVIEW)}: p95 under {OVERVIEW_MILLISECONDS} ms")
    is_slow = any(slow[name] >= TARGET_MILLISECONDS for name in TIMED)
    sys.exit(twice or is_slow or slowest_overview >= OVERVIEW_MILLISECONDS)


if __name__ == "__main__":
    main()
