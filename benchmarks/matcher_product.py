"""Measure the matcher inside the product: its workers' memory, and what its cache saves.

Memory is each process's peak resident size, shared pages included. It needs Linux's /proc.
"""

import argparse
import json
import shutil
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from benchmarks.matcher_accuracy import Report
from benchmarks.product import Api, Product
from classifier.vision import specimens
from idcurate.core.pictures import encode_jpeg

DATASETS, CLIENTS = 3, 6
ROLES = {"gunicorn": "web process", "qcluster": "job worker"}


def add_design(product: Product, scratch: Path) -> None:
    """A fictional one, which makes every stored suggestion stale."""
    name = uuid.uuid4()
    design = specimens.make_designs(1, seed=name.int % 10_000)[0]
    path = scratch / f"{name.hex}.jpg"
    path.write_bytes(encode_jpeg(specimens.reference_picture(design, design.sides[0])))
    product.run("import_catalog", path)


def measure_cache(product: Product, home: Path, photos: Path, report: Report) -> None:
    """Rates leave out start-up, which a run that finds everything current takes too."""
    dataset = uuid.uuid4().hex
    earlier = set(home.rglob("*.matcher"))
    count = product.run("import_scans", dataset, photos).lines[0]["added"]
    seconds = {"first": product.run("suggest", dataset).seconds}
    start_up = product.run("suggest", dataset).seconds
    caches = set(home.rglob("*.matcher")) - earlier
    sizes = np.array([path.stat().st_size for path in caches]) / 1000
    add_design(product, home)
    seconds["a design added"] = product.run("suggest", dataset).seconds
    add_design(product, home)
    for path in caches:
        path.unlink()
    seconds["a design added, cache deleted"] = product.run("suggest", dataset).seconds
    for name, spent in seconds.items():
        rate = count / (spent - start_up)
        report.figure(f"suggest: {name}", rate, f"{rate:.0f} scans/s")
    shown = f"{np.median(sizes):.0f}, {sizes.mean():.0f}, {sizes.max():.0f} kB"
    report.figure("Cached per scan: median, mean, most", sizes.mean(), shown)


def descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):  # it has ended
        for listed in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listed.read_text().split()):
                yield child
                yield from descendants(child)


@contextmanager
def watching(server: int) -> Iterator[Counter[str]]:
    """The most megabytes by role. A job's worker ends with its job, so this has to keep looking."""
    peaks, over = Counter[str](), threading.Event()

    def watch() -> None:
        while not over.wait(0.2):
            for pid in descendants(server):
                with suppress(OSError, IndexError):
                    status = Path(f"/proc/{pid}/status").read_text()
                    peak = int(status.split("VmHWM:")[1].split()[0]) // 1024
                    for word in ROLES.keys() & Path(f"/proc/{pid}/cmdline").read_text().split("\0"):
                        peaks[ROLES[word]] = max(peaks[ROLES[word]], peak)

    with ThreadPoolExecutor(1) as aside:
        watched = aside.submit(watch)
        try:
            yield peaks
        finally:
            over.set()
            watched.result()


def suggest_in_a_job(api: Api, dataset: str) -> None:
    job = json.loads(api.call("job", "POST", f"datasets/{dataset}/jobs/", b'{"kind": "suggest"}'))
    while job["state"] != "done":
        if job["state"] not in ("queued", "running"):
            raise RuntimeError(job["error"])
        time.sleep(1)
        job = json.loads(api.call("job", "GET", f"jobs/{job['id']}/"))


def measure_memory(product: Product, home: Path, photos: Path, most: int, report: Report) -> None:
    """Clients identify at once for several datasets, before and after the catalog changes."""
    pictures = sorted(photos.rglob("*.jpg"))
    datasets = [uuid.uuid4().hex for _ in range(DATASETS)]
    for number, dataset in enumerate(datasets):
        product.run("import_scans", dataset, pictures[0] if number else photos)

    def identify(client: int) -> None:
        head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
        for number, picture in enumerate(pictures[client::CLIENTS]):
            path = f"identify/?dataset={datasets[(client + number) % DATASETS]}"
            form = head + picture.read_bytes() + b"\r\n--edge--\r\n"
            apis[client].call("identify", "POST", path, form, "multipart/form-data; boundary=edge")

    with product.serving() as server, watching(server["pid"]) as peaks:
        apis = [Api(product, server["address"]) for _ in range(CLIENTS)]
        with ThreadPoolExecutor(CLIENTS) as clients:
            list(clients.map(identify, range(CLIENTS)))
            add_design(product, home)
            list(clients.map(identify, range(CLIENTS)))
        suggest_in_a_job(apis[0], datasets[0])
    for role in ROLES.values():
        report.figure(f"Peak memory: {role}", peaks[role], f"{peaks[role]} MB", most=most)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["memory", "cache"])
    parser.add_argument("catalog", type=Path, help="a folder of references, or a data folder")
    parser.add_argument("photos", type=Path, help="a folder of pictures")
    parser.add_argument("--most", type=int, default=600, help="megabytes that a worker may take")
    options = parser.parse_args()
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        product = Product(home)
        if any(options.catalog.glob("*.sqlite3")):
            shutil.copytree(options.catalog, home)
        else:
            peak = product.run("import_catalog", options.catalog).peak_megabytes
            report.figure("Peak memory: import_catalog", peak, f"{peak:.0f} MB", most=options.most)
        if options.measure == "memory":
            measure_memory(product, home, options.photos, options.most, report)
        else:
            measure_cache(product, home, options.photos, report)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
