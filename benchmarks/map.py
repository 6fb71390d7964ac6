"""The map of a large dataset: drawing it, its endpoints, and its page in Chromium.

The embeddings are made up, as a cloud for each design, so the time to compute or read real ones
is not in the first figure.
"""

import argparse
import json
import os
import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import pages
from benchmarks.product import Api, Product, report
from idcurate import home

WIDTH = 1920
ZOOM = """async () => {
  const times = [];
  for (let step = 0; step < 30; step++) {
    const started = performance.now();
    document.getElementById(step % 6 < 3 ? "zoom-in" : "zoom-out").click();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    times.push(performance.now() - started);
  }
  return times;
}"""


def draw_it(scans: int) -> None:
    from benchmarks.large_data import DESIGNS, fill
    from classifier.map.drawing import draw
    from idcurate.core.progress import Progress

    dataset, chance = fill(scans), np.random.default_rng(0)
    designs, noise = (chance.standard_normal((n, 1, WIDTH), np.float32) for n in (DESIGNS + 1, 997))

    def embed(scan: Any) -> Any:
        return designs[scan.design_id] + 0.3 * (noise[scan.pk % 997] + noise[scan.pk % 991])

    started = time.perf_counter()
    placed = draw(Progress(), dataset, embed)["placed"]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Placed {placed:,} scans in {time.perf_counter() - started:.1f} s, {megabytes:.0f} MB")


def use_it(api: Api, server: dict[str, Any], screenshot: Path | None) -> None:
    for number in range(1, 4):
        scans = json.loads(api.call("25,000 points", "GET", "datasets/heap/map/"))["scan"]
        api.call("more like this", "GET", f"scans/{scans[number]}/alike/")
        body = json.dumps({"scans": scans[:10_000]}).encode()
        api.call("pick 10,000", "POST", "datasets/heap/map/piles/", body)
    for name, times in api.times.items():
        print(f"  {name:24} {sorted(times)[1]:7.1f} ms")
    with pages.chromium() as browser:
        page = pages.logged_in(browser, server)
        page.set_viewport_size({"width": 1440, "height": 900})
        started = time.perf_counter()
        page.goto("/datasets/heap/map/")
        page.locator("#legend button").first.wait_for()
        print(f"  {'open the page':24} {1000 * (time.perf_counter() - started):7.1f} ms")
        report("zoom, to the next frame", page.evaluate(ZOOM))
        if screenshot:
            page.screenshot(path=screenshot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=200_000)
    parser.add_argument("--home", type=Path, help="as benchmarks.large_data left it")
    parser.add_argument("--screenshot", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IDCURATE_HOME"] = str(folder := options.home or Path(scratch))
        home.set_up()
        draw_it(options.scans)
        with (product := Product(folder)).serving() as printed:
            api = Api(product, printed["address"])
            use_it(api, printed, options.screenshot)


if __name__ == "__main__":
    main()
