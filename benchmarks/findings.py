"""How well `audit` finds flipped labels, duplicates and poor pictures.

    python -m benchmarks.findings DATA HOME [--rounds N] [--holders N]

DATA comes from benchmarks.curation_data. HOME is a data folder, which a second run reuses.
Each round flips 5% of the labels afresh, half of them to a look-alike version.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import combinations
from pathlib import Path
from random import Random

from benchmarks.cases import issuer_of, label_of
from benchmarks.curation_data import Row, read_truth
from benchmarks.product import Product

FLIPPED = 0.05
FLAWS = ["blurred", "glare", "dark", "cut_off", "tiny"]


def short(name: str) -> str:
    return "/".join(Path(name).parts[-2:])


def flips(truth: dict[str, Row], codes: list[str], seed: int) -> dict[str, str]:
    """A look-alike is a version of the design or, where none has one, a design of its issuer."""
    rng = Random(seed)
    family = (lambda code: code[:-1]) if codes[0][:3].isalpha() else issuer_of
    alike = {a: [b for b in codes if a != b and family(a) == family(b)] for a in codes}
    files = rng.sample(sorted(truth), len(truth))
    half = round(FLIPPED * len(files) / 2)
    near = [file for file in files if alike[truth[file]["label"]]][:half]
    flipped = {file: rng.choice(alike[truth[file]["label"]]) for file in near}
    for file in [file for file in files if file not in flipped][:half]:
        flipped[file] = rng.choice([code for code in codes if code != truth[file]["label"]])
    return flipped


def pairs(groups: Iterable[Iterable[str]]) -> set[tuple[str, str]]:
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def grouped(keys: dict[str, Hashable]) -> Iterable[list[str]]:
    groups = defaultdict(list)
    for file, key in keys.items():
        groups[key].append(file)
    return groups.values()


def score(name: str, found: set[object], wanted: set[object]) -> None:
    right = len(found & wanted)
    print(
        f"{name:16} found {right} of {len(wanted)} ({right / max(len(wanted), 1):.1%}),"
        f" precision {right / max(len(found), 1):.1%} of {len(found)}"
    )


def score_pictures(truth: dict[str, Row], found: dict[str, list[list[str]]]) -> None:
    """Duplicates count by pair. A copy has its original's number."""
    photo = {
        file: Path(file).stem if "scans" in file or row.get("relation") == "duplicate" else file
        for file, row in truth.items()
    }
    copies = pairs(grouped({**photo}))
    documents = pairs(grouped({file: row["holder"] for file, row in truth.items()}))
    score("duplicates", {*pairs(found["duplicate"])}, {*copies})
    missed = copies - pairs(found["duplicate"])
    print("  missed:", dict(Counter(truth[pair[0]]["way"] for pair in missed)))
    score("same document", {*(pairs(found["same_document"]) - copies)}, {*(documents - copies)})
    sound = {file for file, row in truth.items() if row["way"] in ("plain", "cropped", "midv")}
    for flaw in FLAWS:
        flagged = {files[0] for files in found[flaw]}
        ways = {flaw, "shaken"} if flaw == "blurred" else {flaw}
        spoiled = {file for file, row in truth.items() if row["way"] in ways}
        print(
            f"{flaw:16} found {len(flagged & spoiled)} of {len(spoiled)};"
            f" flagged {len(flagged & sound)} of {len(sound)} unspoiled"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--holders", type=int, default=10**5, help="take only the first so many")
    given = parser.parse_args()
    everything, product = read_truth(given.data), Product(given.home)
    truth = {file: row for file, row in everything.items() if int(Path(file).stem) < given.holders}
    codes = sorted(map(label_of, (given.data / "catalog").iterdir()))
    product.run("import_catalog", given.data / "catalog")
    wrong, doubted = set[object](), set[object]()
    for turn in range(given.rounds):
        flipped, labels = flips(truth, codes, turn), given.data / "labels.csv"
        rows = (f"{file},{flipped.get(file, row['label'])}\n" for file, row in truth.items())
        labels.write_text("file,label\n" + "".join(rows))
        product.run(
            "import_scans", "heap", *(given.data / file for file in truth), "--labels", labels
        )
        run, found = product.run("audit", "heap"), defaultdict(list)
        for line in run.lines:
            found[line["kind"]].append([short(name) for name in line["files"]])
        wrong |= {(turn, file) for file in flipped}
        doubted |= {(turn, files[0]) for files in found["wrong_label"]}
        if not turn:
            print(f"{len(truth):,} scans: {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB")
            score_pictures(truth, found)
    score("wrong labels", doubted, wrong)


if __name__ == "__main__":
    main()
