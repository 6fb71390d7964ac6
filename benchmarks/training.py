"""Measure training through the commands. Pictures and data folders are kept in FOLDER for reuse.

`prepare` comes first, and `retrain` and `memory` need `train cnn`.
"""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.matcher_accuracy import Report
from benchmarks.product import MANAGE, Product
from classifier.demo_files import write_catalog, write_photos, write_table
from classifier.vision import specimens
from idcurate.core.progress import Progress

SEED, DESIGNS, CHECKED_EACH, UNSEEN, MANY_DESIGNS = 2027, 144, 20, 1000, 400
UNSEEN_HOLDERS = 100_000


def prepare(folder: Path) -> None:
    designs = specimens.make_designs(DESIGNS, SEED)
    if not (folder / "catalog").exists():
        write_catalog(folder / "catalog", designs)
    for name, shown, first_holder in [
        ("checked", designs * CHECKED_EACH, 1),
        ("unseen", (designs * CHECKED_EACH)[:UNSEEN], UNSEEN_HOLDERS),
    ]:
        if not (folder / name).exists():
            random.Random(0).shuffle(shown)  # the place in the list decides the side
            paths = write_photos(Progress(), folder / name, shown, first_holder)
            rows = [(path.name, design.code) for path, design in zip(paths, shown, strict=True)]
            write_table(folder / f"{name}.csv", [("file", "label"), *rows])
    product = Product(folder / "home")
    product.run("import_catalog", folder / "catalog")
    product.run("import_scans", "heap", folder / "checked", "--labels", folder / "checked.csv")


def train(report: Report, folder: Path, method: str, epochs: int | None) -> None:
    limit = ["--epochs", epochs] if epochs else []
    run = Product(folder / "home").run("train", "heap", "--method", method, *limit)
    [line] = run.lines
    report.figure(f"{method}: training", line["seconds"], f"{line['seconds']:.0f} s")
    shown = f"{line['accuracy']:.2%} of {line['tested_on']}"
    report.figure(f"{method}: right in the test split", line["accuracy"], shown)


def accuracy(report: Report, folder: Path, method: str) -> None:
    with (folder / "unseen.csv").open(newline="") as file:
        truth = {row["file"]: row["label"] for row in csv.DictReader(file)}
    asked = ("identify", folder / "unseen", "--dataset", "heap", "--method", method)
    lines = Product(folder / "home").run(*asked).lines
    pairs = [(line["label"], truth[Path(line["file"]).name]) for line in lines]
    least = 99.5 if method == "cnn" else 0
    report.share(f"{method}: right, end to end", (ours == true for ours, true in pairs), least)
    report.share(f"{method}: a wrong label", (ours not in (None, true) for ours, true in pairs))


def first(report: Report, folder: Path, timed: bool) -> None:
    """References alone, with nothing cached but the downloaded weights."""
    home = folder / "first"
    product = Product(home)
    if not home.exists():
        if not (catalog := folder / "many").exists():
            write_catalog(catalog, specimens.make_designs(MANY_DESIGNS, SEED))
        product.run("import_catalog", catalog)
        product.run("import_scans", "heap", next((folder / "checked").iterdir()))
    if timed:
        seconds = product.run("train", "heap").seconds
        report.figure(
            f"First training, {MANY_DESIGNS} designs", seconds, f"{seconds:.0f} s", most=180
        )
        shutil.rmtree(home)


def retrain(report: Report, folder: Path, timed: bool, suggested: bool) -> None:
    """People label scans that have suggestions. Imported labels come on scans that have none."""
    home = folder / ("retrain-suggested" if suggested else "retrain-imported")
    product = Product(home)
    if not home.exists():
        shutil.copytree(folder / "home", home)
        product.run("import_scans", "heap", folder / "unseen", "--labels", folder / "unseen.csv")
        if suggested:
            product.run("suggest", "heap")
    if timed:
        seconds = product.run("train", "heap").seconds
        report.figure(f"Retraining after {UNSEEN:,} labels", seconds, f"{seconds:.1f} s", most=30)
        shutil.rmtree(home)


def memory(report: Report, folder: Path, scans: int) -> None:
    """Of all processes together. Needs Linux."""
    home = folder / "large"
    environment = {**os.environ, "IDCURATE_HOME": str(home)}
    if not home.exists():
        shutil.copytree(folder / "home", home)
        grow = [sys.executable, "-m", "benchmarks.training_data", str(scans)]
        subprocess.run(grow, env=environment, check=True)
    peak = 0.0
    with subprocess.Popen([*MANAGE, "train", "heap"], env=environment) as process:
        while process.poll() is None:
            peak = max(peak, _megabytes(process.pid))
            time.sleep(0.5)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "step", choices=["prepare", "train", "accuracy", "first", "retrain", "memory"]
    )
    parser.add_argument("method", nargs="?", default="cnn")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--scans", type=int, default=200_000)
    parser.add_argument("--imported", action="store_true", help="retrain without suggesting first")
    parser.add_argument("--set-up", action="store_true", help="stop before the timed part")
    options, report = parser.parse_args(), Report()
    folder, timed = options.folder.resolve(), not options.set_up
    match options.step:
        case "prepare":
            prepare(folder)
        case "train":
            train(report, folder, options.method, options.epochs)
        case "accuracy":
            accuracy(report, folder, options.method)
        case "first":
            first(report, folder, timed)
        case "retrain":
            retrain(report, folder, timed, suggested=not options.imported)
        case "memory":
            memory(report, folder, options.scans)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
