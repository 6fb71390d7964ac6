"""How well `discover` groups scans by design, from an empty catalog.

    python -m benchmarks.discovery DATA HOME [--k N]

DATA comes from benchmarks.curation_data. A scan that is in no group counts as a group of its own.
"""

import argparse
from pathlib import Path

from sklearn.metrics import adjusted_rand_score

from benchmarks.curation_data import read_truth
from benchmarks.findings import short
from benchmarks.product import Product


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("--k", type=int)
    given = parser.parse_args()
    rows = read_truth(given.data)
    truth = {file: row["label"] for file, row in rows.items() if file.startswith("scans/")}
    product = Product(given.home)
    product.run("import_scans", "heap", given.data / "scans")
    run = product.run("discover", "heap", *(["--k", given.k] if given.k else []))
    group_of = {short(name): f"{line['id']}" for line in run.lines for name in line["files"]}
    index = adjusted_rand_score([*truth.values()], [group_of.get(file, file) for file in truth])
    print(
        f"{len(truth):,} scans of {len({*truth.values()})} designs: {len(run.lines)} groups,"
        f" {len(truth) - len(group_of)} scans in none, adjusted Rand index {index:.3f},"
        f" {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB"
    )


if __name__ == "__main__":
    main()
