"""Measure training through the commands, a step at a time. FOLDER keeps pictures and data.

The steps, in order: prepare, train, add, retrain, accuracy; then any of the others.
"""

import argparse
import csv
import math
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.matcher_accuracy import Report
from benchmarks.product import MANAGE, Product
from benchmarks.training_data import grow
from classifier.demo_files import write_catalog, write_photos, write_table
from classifier.vision import specimens
from idcurate.core.progress import Progress

SEED, DESIGNS, CHECKED_EACH, NEW_LABELS = 2027, 144, 20, 1000
STEPS = ["prepare", "train", "add", "retrain", "accuracy", "first", "memory"]
TEST_SPLIT = """
    SELECT name FROM labeler_scan JOIN labeler_sourcename USING (source_id) WHERE split = 'test'
"""


def prepare(folder: Path) -> None:
    designs = specimens.make_designs(DESIGNS, SEED)
    if not (folder / "catalog").exists():
        write_catalog(folder / "catalog", designs)
        shown = designs * CHECKED_EACH
        random.Random(0).shuffle(shown)  # the place in the list decides the side
        paths = write_photos(Progress(), folder / "checked", shown)
        rows = [(path.name, design.code) for path, design in zip(paths, shown, strict=True)]
        write_table(folder / "checked.csv", [("file", "label"), *rows])
    Product(folder / "home").run("import_catalog", folder / "catalog")
    add(folder, slice(-NEW_LABELS))


def add(folder: Path, part: slice) -> None:
    """The scans come with labels and without suggestions, so training has to find their corners."""
    rows = list(_truth(folder).items())[part]
    write_table(folder / "part.csv", [("file", "label"), *rows])
    paths = (folder / "checked" / name for name, _ in rows)
    Product(folder / "home").run("import_scans", "heap", *paths, "--labels", folder / "part.csv")


def train(report: Report, home: Path, options: list[str], most: float = math.inf) -> None:
    run = Product(home).run("train", "heap", *options)
    print(run.lines[0])
    report.figure("The whole command", run.seconds, f"{run.seconds:.1f} s", most=most)


def accuracy(report: Report, folder: Path, method: str) -> None:
    """The test split's files through `identify`. Each photo is of another holder."""
    with closing(sqlite3.connect(folder / "home" / "idcurate.sqlite3")) as database:
        paths = [folder / "checked" / Path(name).name for [name] in database.execute(TEST_SPLIT)]
    run = Product(folder / "home").run("identify", *paths, "--dataset", "heap", "--method", method)
    truth = _truth(folder)
    pairs = [(line["label"], truth[Path(line["file"]).name]) for line in run.lines]
    least = 99.5 if method == "cnn" else 0
    report.share(f"{method}: right", (ours == true for ours, true in pairs), least)
    report.share(f"{method}: a wrong label", (ours not in (None, true) for ours, true in pairs))


def first(report: Report, folder: Path, catalog: list[Path]) -> None:
    """With a catalog, this only sets up. Nothing is cached then but the downloaded weights."""
    if catalog:
        product = Product(folder / "first")
        print(product.run("import_catalog", *catalog).lines[0])
        product.run("import_scans", "heap", next((folder / "checked").iterdir()))
    else:
        train(report, folder / "first", [], most=180)
        shutil.rmtree(folder / "first")


def memory(report: Report, folder: Path, scans: int) -> None:
    """Of all processes together. Needs Linux."""
    home = folder / "large"
    environment = {**os.environ, "IDCURATE_HOME": str(home)}
    if not home.exists():
        shutil.copytree(folder / "home", home)
        grow(home, scans)
    peak = 0.0
    with subprocess.Popen([*MANAGE, "train", "heap"], env=environment) as process:
        while process.poll() is None:
            if (now := _megabytes(process.pid)) > peak + 50:
                print(f"{now:,.0f} MB", flush=True)
            peak = max(peak, now)
            time.sleep(1)
    if process.returncode:
        raise RuntimeError(f"train ended with {process.returncode}")
    report.figure(f"Peak memory, {scans:,} checked scans", peak, f"{peak:,.0f} MB", most=3000)


def _megabytes(pid: int) -> float:
    """Of a process and its descendants, with shared pages counted once."""
    total = 0.0
    with suppress(OSError, IndexError):  # it has just ended
        total += (
            int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1e3
        )
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(_megabytes(int(child)) for child in listing.read_text().split())
    return total


def _truth(folder: Path) -> dict[str, str]:
    with (folder / "checked.csv").open(newline="") as file:
        return {row["file"]: row["label"] for row in csv.DictReader(file)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("--method", default="cnn")
    parser.add_argument("--epochs")
    parser.add_argument("--scans", type=int, default=200_000, help="for memory")
    parser.add_argument("--catalog", type=Path, nargs="+", default=[], help="for first")
    options, report = parser.parse_args(), Report()
    folder = options.folder.resolve()
    match options.step:
        case "prepare":
            prepare(folder)
        case "train":
            limit = ["--epochs", options.epochs] if options.epochs else []
            train(report, folder / "home", ["--method", options.method, *limit])
        case "add":
            add(folder, slice(-NEW_LABELS, None))
        case "retrain":
            train(report, folder / "home", [], most=30)
        case "accuracy":
            accuracy(report, folder, options.method)
        case "first":
            first(report, folder, options.catalog)
        case "memory":
            memory(report, folder, options.scans)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
