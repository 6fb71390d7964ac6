"""Time the `identify` command beside OpenCV's usual recipes, on the same files in the same run.

Rates count decoding and use every core. They leave out start-up and indexing, for all alike.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.product import Product
from idcurate.core.parallel import CORES
from prado.codes import parse_reference_name

PAIRWISE_PHOTOS, OWN_RUNS = 4, 5
START_UP_SECONDS = 2
Truth = dict[str, str]


def read_truth(folder: Path) -> Truth:
    with (folder / "truth.csv").open(newline="") as file:
        return {str(folder / row["file"]): row["label"] for row in csv.DictReader(file)}


def run_peer(peers: Path, method: str, catalog: Path, truth: Truth) -> tuple[float, list[Any]]:
    output = subprocess.check_output([sys.executable, peers, method, catalog, *truth])
    *lines, summary = map(json.loads, output.splitlines())
    for line in lines:  # the peer answers with a file's name
        line["label"] = line["label"] and parse_reference_name(line["label"]).code
    return summary["photos_per_second"], lines


def run_ours(product: Product, truth: Truth) -> tuple[float, list[Any]]:
    """The median of some runs, each in a new process, since one may last under a second."""
    runs = [product.run("identify", *truth) for _ in range(OWN_RUNS)]
    # The clock starts at the first answer, when each core has done up to one picture.
    rates = [(len(truth) - CORES) / (run.arrivals[-1] - run.arrivals[0]) for run in runs]
    print(f"  identify's runs: {', '.join(f'{rate:.1f}' for rate in rates)} photos/s")
    return statistics.median(rates), runs[0].lines


def report(name: str, rate: float, lines: list[Any], truth: Truth) -> None:
    by_folder: dict[str, list[bool]] = {}
    for line in lines:
        right = (line["label"] or "") == truth[line["file"]]
        by_folder.setdefault(Path(line["file"]).parent.name, []).append(right)
    scores = ", ".join(f"{key} {sum(each)} of {len(each)}" for key, each in by_folder.items())
    print(f"  {name:9} {rate:7.2f} photos/s   right: {scores}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the baselines' script, peers.py")
    parser.add_argument("catalog", type=Path, help="a folder of references")
    parser.add_argument("photos", type=Path, help="a folder with a truth.csv of file and label")
    parser.add_argument("--target", type=float, required=True, help="times the flann rate")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--pairwise", action="store_true", help="also time the thesis's method")
    options = parser.parse_args()
    truth = read_truth(options.photos)

    with tempfile.TemporaryDirectory() as home:
        product = Product(Path(home))
        imported = product.run("import_catalog", options.catalog)
        print(f"import_catalog: {imported.lines[0]['added']} designs in {imported.seconds:.0f} s")
        ratios = []
        for number in range(options.rounds):
            print(f"Round {number + 1}")
            peer = run_peer(options.peers, "flann", options.catalog, truth)
            ours = run_ours(product, truth)
            report("flann", *peer, truth)
            report("identify", *ours, truth)
            ratios.append(ours[0] / peer[0])
        if options.pairwise:
            few = dict(
                list(truth.items())[:: max(1, len(truth) // PAIRWISE_PHOTOS)][:PAIRWISE_PHOTOS]
            )
            report("pairwise", *run_peer(options.peers, "pairwise", options.catalog, few), few)
        one = product.run("identify", next(iter(truth)))

    ratio = statistics.median(ratios)
    print(f"identify is {ratio:.1f} times as fast as flann (median; target {options.target:g})")
    print(f"One photo: {one.seconds:.2f} s from start to exit (target {START_UP_SECONDS} s)")
    sys.exit(ratio < options.target or one.seconds > START_UP_SECONDS)


if __name__ == "__main__":
    main()
