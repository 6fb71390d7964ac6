"""Run `evaluate` for every method, on a hard generated set and on MIDV, and print the table.

    python -m benchmarks.papers FOLDER [--real MIDV] [--method M]...

FOLDER keeps the pictures and each result, so a second run does only what is missing.
"""

import argparse
import csv
import json
import os
from pathlib import Path
from typing import Any

from benchmarks.product import Api, Product
from classifier.demo_files import write_table
from classifier.vision import specimens
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import encode_jpeg

DESIGNS, PHOTOS_EACH, SEED, FOLDS = 16, 8, 707, 2
TWO_MEGAPIXELS = (1632, 1224)
MOST_ENCODING_MS = 250
ENCODINGS = ("bow-", "vlad-", "fisher-")
Result = dict[str, Any]


def write_generated(folder: Path) -> None:
    """Every photo has a holder of its own, half are at any angle, and half have a fault."""
    designs, faults = specimens.make_designs(DESIGNS, SEED), list(specimens.FAULTS.values())
    (folder / "catalog").mkdir(parents=True, exist_ok=True)
    for design in designs:
        jpeg = encode_jpeg(specimens.reference_picture(design, design.sides[0]))
        (folder / "catalog" / f"{design.code}_{design.sides[0]}.jpg").write_bytes(jpeg)

    def write(number: int) -> tuple[str, ...]:
        turn, design = number // DESIGNS, designs[number % DESIGNS]
        document = specimens.render(design, design.sides[0], number + 1)
        photo = specimens.photograph(
            document, number, TWO_MEGAPIXELS, any_rotation=turn % 4 > 1, fill=(0.5, 0.9)
        )
        if turn % 2:
            photo = faults[number % len(faults)](photo, number)
        (folder / "photos" / f"{number}.jpg").write_bytes(encode_jpeg(photo.pixels))
        return f"{number}.jpg", design.code

    (folder / "photos").mkdir(exist_ok=True)
    rows = parallel_map(write, range(DESIGNS * PHOTOS_EACH))
    write_table(folder / "labels.csv", [("file", "label"), *rows])


def generated(folder: Path) -> tuple[Product, list[object]]:
    product = Product(folder / "home")
    if not (folder / "ready").exists():
        write_generated(folder)
        product.run("import_catalog", folder / "catalog")
        product.run("import_scans", "heap", folder / "photos", "--labels", folder / "labels.csv")
        (folder / "ready").touch()
    return product, ["heap", "--folds", FOLDS]


def real(folder: Path, midv: Path) -> tuple[Product, list[object]]:
    """A design's photos all show one document, so none can be trained on: folds would leak."""
    product = Product(folder / "home")
    if not (folder / "ready").exists():
        (folder / "nothing").mkdir(parents=True, exist_ok=True)
        with (midv / "truth.csv").open() as file:
            truth = [(Path(row["file"]), row["label"]) for row in csv.DictReader(file)]
        rows = [(path.name, label, f"{path.parent} {label}") for path, label in truth]
        write_table(folder / "labels.csv", [("file", "label", "document"), *rows])
        product.run("import_catalog", midv / "catalog")
        product.run("import_scans", "empty", folder / "nothing")
        pictures = [midv / "photos", midv / "other_holders"]
        product.run("import_scans", "midv", *pictures, "--labels", folder / "labels.csv")
        (folder / "ready").touch()
    return product, ["empty", "--test-on", "midv"]


def measure(folder: Path, product: Product, options: list[object], methods: list[str]) -> None:
    for name in methods:
        if not (result := folder / f"{name}.json").exists():
            [line] = product.run("evaluate", *options, "--method", name).lines
            result.write_text(json.dumps(line))


def registered(product: Product) -> list[str]:
    with product.serving() as server:
        listed = json.loads(Api(product, server["address"]).call("methods", "GET", "methods/"))
    has_vgg = bool(os.environ.get("IDCURATE_PAPER_WEIGHTS"))
    return [each["name"] for each in listed if has_vgg or not each["name"].startswith("vgg19")]


def cells(path: Path) -> list[str]:
    if not path.exists():
        return ["–"] * 4
    result: Result = json.loads(path.read_text())
    shares = [f"{100 * result[key]:.0f}" for key in ("accuracy", "top1", "map")]
    return [*shares, f"{result['ms_per_scan']:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--real", type=Path, help="a folder with catalog/, photos/ and truth.csv")
    parser.add_argument("--method", action="append", help="default: all that have weights")
    arguments = parser.parse_args()
    folders = [arguments.folder / "generated", arguments.folder / "real"]
    product, options = generated(folders[0])
    methods = arguments.method or registered(product)
    measure(folders[0], product, options, methods)
    if arguments.real:
        # It learns from scans alone.
        able = [name for name in methods if name != "vilas-cnn"]
        measure(folders[1], *real(folders[1], arguments.real), able)

    print("| Method | Generated: accuracy | top-1 | mAP | ms | MIDV: accuracy | top-1 | mAP | ms |")
    for name in methods:
        figures = [cell for folder in folders for cell in cells(folder / f"{name}.json")]
        print(f"| `{name}` | {' | '.join(figures)} |")
    encodings = [path for kind in ENCODINGS for f in folders for path in f.glob(f"{kind}*.json")]
    slowest = max((json.loads(path.read_text())["ms_per_scan"] for path in encodings), default=0)
    print(f"The slowest encoding took {slowest:.0f} ms; the target is under {MOST_ENCODING_MS}.")
    raise SystemExit(slowest >= MOST_ENCODING_MS)


if __name__ == "__main__":
    main()
