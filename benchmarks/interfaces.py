"""Time each feature through command, API and page, at two sizes, on generated photos."""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.product import Api, Product, report
from classifier.demo_files import write_catalog, write_photos
from classifier.vision import specimens
from idcurate.core.progress import Progress

DESIGNS, DISTINCT_PHOTOS, REQUESTS = 144, 400, 40
# From the key press to the frame that shows the next scan, whose pictures are decoded by then.
KEY_TO_PICTURE = """() => new Promise((resolve) => {
    const labeler = document.getElementById("work"), start = performance.now();
    const painted = () => resolve(performance.now() - start);
    const shown = () => requestAnimationFrame(() => setTimeout(painted));
    new MutationObserver(shown).observe(labeler, { attributeFilter: ["data-scan"] });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
})"""


def make_heap(folder: Path, photos: list[tuple[Path, str]], size: int) -> None:
    """Copies that differ in a trailing number, half of them labelled."""
    (folder / "heap").mkdir(parents=True)
    rows = ["file,label"]
    for number in range(size):
        photo, label = photos[number % len(photos)]
        (folder / "heap" / f"{number}.jpg").write_bytes(photo.read_bytes() + b"%d" % number)
        rows += [f"{number}.jpg,{label}"] * (number < size // 2)
    (folder / "labels.csv").write_text("\n".join(rows))


def time_commands(product: Product, folder: Path, catalog: Path) -> None:
    commands: dict[str, list[object]] = {
        "import_catalog": ["import_catalog", catalog],
        "import_scans": [
            "import_scans",
            "heap",
            folder / "heap",
            "--labels",
            folder / "labels.csv",
        ],
        "suggest": ["suggest", "heap"],
        "suggest, all current": ["suggest", "heap"],
        "train, first": ["train", "heap"],
        "train, again": ["train", "heap"],
        "export": ["export", "heap", folder / "export"],
    }
    for name, arguments in commands.items():
        run = product.run(*arguments)
        print(f"  {name:24} {run.seconds:7.1f} s {run.peak_megabytes:6.0f} MB", flush=True)


def time_api(api: Api, photo: Path) -> None:
    call = api.call
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
    form = head + photo.read_bytes() + b"\r\n--edge--\r\n"
    for _ in range(REQUESTS):
        scan = json.loads(call("API next", "POST", "datasets/heap/next/"))
        label = scan["suggestions"][0]["label"]
        call("API picture", "GET", f"scans/{scan['id']}/image/")
        call(
            "API label", "PUT", f"scans/{scan['id']}/label/", json.dumps({"label": label}).encode()
        )
        call("API filtered list", "GET", f"datasets/heap/scans/?suggested={label}&limit=20")
        call("API search", "GET", f"designs/?q={label[:5]}&limit=20")
        call("API identify", "POST", "identify/", form, "multipart/form-data; boundary=edge")
    for name, milliseconds in api.times.items():
        report(name, milliseconds)


def time_pages(server: dict[str, Any]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server["address"])
        page.goto("/")
        page.get_by_label("Username").fill(server["user"])
        page.get_by_label("Password").fill(server["password"])
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(server["address"])

        def repeat(name: str, measure: Callable[[], float], pause: int) -> None:
            milliseconds = []
            for _ in range(REQUESTS):
                page.wait_for_timeout(pause)
                milliseconds.append(measure())
            report(name, milliseconds)

        def load_scans_page() -> float:
            started = time.perf_counter()
            page.goto("/datasets/heap/scans/")
            page.wait_for_selector(".tile")
            return 1000 * (time.perf_counter() - started)

        repeat("page: scans", load_scans_page, 300)
        page.goto("/datasets/heap/label/")
        page.wait_for_selector(".option")
        repeat("page: key to next scan", lambda: page.evaluate(KEY_TO_PICTURE), 400)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[500, 5000], help="numbers of scans")
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as scratch:
        designs = specimens.make_designs(DESIGNS, seed=7)
        shown = [designs[number % 40] for number in range(DISTINCT_PHOTOS)]
        catalog = write_catalog(Path(scratch, "catalog"), designs)
        paths = write_photos(Progress(), Path(scratch, "photos"), shown)
        photos = [(path, design.code) for path, design in zip(paths, shown, strict=True)]
        for size in sizes:
            print(f"{size:,} scans, {DESIGNS} designs")
            folder = Path(scratch, str(size))
            make_heap(folder, photos, size)
            product = Product(folder / "home")
            time_commands(product, folder, catalog)
            with product.serving() as server:
                time_api(Api(product, server["address"]), paths[0])
                time_pages(server)


if __name__ == "__main__":
    main()
