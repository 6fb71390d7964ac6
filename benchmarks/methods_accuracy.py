"""Compare the matcher, the CNN and their mix through `identify`, on holders that none has seen."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.matcher_speed import Truth, read_truth
from benchmarks.product import Product
from classifier.demo_files import write_catalog, write_photos, write_table
from classifier.vision import specimens
from idcurate.core.progress import Progress

DESIGNS, LABELLED_DESIGNS, UNLISTED_PHOTOS = 144, 48, 100
LABELS_EACH, TESTS_EACH = 10, 3
SEED, UNSEEN_HOLDERS = 2027, 100_000


def compare(product: Product, title: str, truth: Truth) -> None:
    print(f"{title} ({len(truth)} pictures)")
    for method in ("matcher", "cnn", "mix"):
        lines = product.run("identify", *truth, "--dataset", "heap", "--method", method).lines
        right = sum((line["label"] or "") == truth[line["file"]] for line in lines)
        wrong = sum(line["label"] not in (None, truth[line["file"]]) for line in lines)
        print(
            f"  {method:8} right {right / len(lines):6.1%}, a wrong label {wrong / len(lines):5.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=Path, help="a folder with catalog/ and a truth.csv")
    real = parser.parse_args().real
    made = specimens.make_designs(DESIGNS + 2 * UNLISTED_PHOTOS, SEED)
    listed = made[:DESIGNS]
    issuers = {design.issuer for design in listed}
    unlisted = [design for design in made if design.issuer not in issuers][:UNLISTED_PHOTOS]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        product = Product(scratch / "home")
        catalogs = [
            write_catalog(scratch / "catalog", listed),
            *([real / "catalog"] if real else []),
        ]
        product.run("import_catalog", *catalogs)
        shown = listed[:LABELLED_DESIGNS] * LABELS_EACH
        paths = write_photos(Progress(), scratch / "heap", shown)
        rows = [(path.name, design.code) for path, design in zip(paths, shown, strict=True)]
        write_table(scratch / "labels.csv", [("file", "label"), *rows])
        product.run("import_scans", "heap", scratch / "heap", "--labels", scratch / "labels.csv")
        print("train:", product.run("train", "heap").lines[0])

        for title, designs in {
            "Generated, designs with checked scans": listed[:LABELLED_DESIGNS] * TESTS_EACH * 2,
            "Generated, designs with references alone": listed[LABELLED_DESIGNS:] * TESTS_EACH,
            "Generated, designs outside the catalog": unlisted,
        }.items():
            paths = write_photos(Progress(), scratch / title, designs, UNSEEN_HOLDERS)
            labels = [design.code if design in listed else "" for design in designs]
            compare(product, title, dict(zip(map(str, paths), labels, strict=True)))
        if real:
            compare(product, "Real, references alone", read_truth(real))


if __name__ == "__main__":
    main()
