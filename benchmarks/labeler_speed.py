"""One annotator in idcurate and then in Label Studio, on the same scans, suggestions and classes.

Both use SQLite. `label-studio` has to be on the path. It gets the classes as a searchable Taxonomy,
and shows no reference pictures.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser

from benchmarks import pages
from benchmarks.label_studio import LabelStudio
from benchmarks.product import Api, Product, report
from idcurate import home

TARGET, REQUESTS, PAGE = 10, 40, 40
KEY = "key to next scan"
COLUMNS = ("source__file", "suggested__code", "design__code")
SETUP = """<View><Image name="image" value="$image"/>
<Taxonomy name="label" toName="image" maxUsages="1">{}</Taxonomy></View>"""
SHOWN = """(before) => [...document.querySelectorAll(".lsf-main-view img")].find(
    (each) => each.src !== before && each.complete && each.naturalWidth)?.src"""
Times = dict[str, list[float]]


def ours(product: Product, browser: Browser, codes: list[str]) -> Times:
    with product.serving("--no-workers") as server:
        api = Api(product, server["address"])
        for code in codes:
            scan = json.loads(api.call("next", "POST", "datasets/heap/next/"))
            label = json.dumps({"label": scan["suggested"] or "noprado"}).encode()
            api.call("save", "PUT", f"scans/{scan['id']}/label/", label)
            listing = f"datasets/heap/scans/?brief=true&limit={PAGE}&suggested={code}"
            api.call("filtered page", "GET", listing)
        page = pages.logged_in(browser, server)
        return {**api.times, KEY: pages.key_to_next_scan(page, "heap", REQUESTS)}


def as_tasks(folder: Path) -> list[dict[str, Any]]:
    from idcurate.core import files
    from labeler.models import Scan

    (folder / "images").mkdir(parents=True)
    tasks = []
    rows = Scan.objects.order_by("pk").values_list(
        "source__file", "suggested__code", "design__code"
    )
    for number, (stored, suggested, label) in enumerate(rows):
        if not (picture := folder / "images" / f"{Path(stored).stem}.jpg").exists():
            picture.write_bytes(files.read(stored))
        address = f"/data/local-files/?d=images/{picture.name}&scan={number}"
        task = {"data": {"image": address, "suggested": suggested}, "predictions": _as(suggested)}
        tasks.append({**task, "annotations": _as(label)})
    return tasks


def _as(code: str | None) -> list[dict[str, Any]]:
    control = {"from_name": "label", "to_name": "image", "type": "taxonomy"}
    return [{"result": [{**control, "value": {"taxonomy": [[code]]}}]}] if code else []


def theirs(studio: LabelStudio, project: int, browser: Browser, codes: list[str]) -> Times:
    times: Times = defaultdict(list)

    def call(name: str, method: str, path: str, **options: Any) -> Any:
        started = time.perf_counter()
        response = studio.call(method, f"/api/{path}", **options)
        times[name].append(1000 * (time.perf_counter() - started))
        return response.json()

    for code in codes:
        task = call("next", "GET", f"projects/{project}/next")
        [answer] = _as(task["data"]["suggested"] or code)
        call("save", "POST", f"tasks/{task['id']}/annotations/", json=answer)
        wanted = {"filter": "filter:tasks:data.suggested", "operator": "equal", "type": "String"}
        query = {"filters": {"conjunction": "and", "items": [{**wanted, "value": code}]}}
        listing = {"project": project, "page_size": PAGE, "query": json.dumps(query)}
        call("filtered page", "GET", "tasks/", params=listing)
    page = studio.logged_in(browser)
    page.goto(f"/projects/{project}/data?labeling=1")
    shown = page.wait_for_function(SHOWN, arg="").json_value()
    for _ in range(REQUESTS):
        page.wait_for_timeout(pages.PAUSE_MILLISECONDS)
        started = time.perf_counter()
        page.keyboard.press("Control+Enter")
        shown = page.wait_for_function(SHOWN, arg=shown).json_value()
        times[KEY].append(1000 * (time.perf_counter() - started))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=20_000)
    parser.add_argument("--designs", type=int, default=2400)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, pages.chromium() as browser:
        os.environ["IDCURATE_HOME"] = str(folder := Path(scratch, "home"))
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running
        home.set_up()
        from benchmarks.team_data import fill  # needs Django

        classes = fill(options.scans, options.designs, ["annotator"])
        codes = random.Random(0).choices(classes, k=REQUESTS)
        tasks = as_tasks(root := Path(scratch, "peer"))
        measured = {"idcurate": ours(Product(folder), browser, codes)}
        with LabelStudio(root) as studio:
            setup = SETUP.format("".join(f'<Choice value="{code}"/>' for code in classes))
            project = studio.new_project(setup, tasks)
            measured["Label Studio"] = theirs(studio, project, browser, codes)
    for tool, times in measured.items():
        print(tool)
        for name, milliseconds in times.items():
            report(name, milliseconds)
    own, peer = ({k: statistics.median(v) for k, v in each.items()} for each in measured.values())
    print(", ".join(f"{name}: {peer[name] / own[name]:.1f} times as fast" for name in own))
    sys.exit(any(peer[name] < TARGET * own[name] for name in own))


if __name__ == "__main__":
    main()
