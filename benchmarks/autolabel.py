"""Time `autolabel` beside the matcher alone, on one generated heap, and count both one's errors.

The heap is as lopsided as real ones: a few designs make up most of it, some are rare versions of
common ones, and some are not in the catalog. Every photo shows another holder.
"""

import argparse
import shutil
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from random import Random

from benchmarks.product import Product
from classifier.demo_files import write_catalog
from classifier.vision import specimens
from classifier.vision.specimens import FAULTS, SpecimenDesign, photograph
from classifier.vision.specimens.scenery import desk
from idcurate.core.geometry import Pixels
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import encode_jpeg

DESIGNS, DESKS, UNLISTED_SHARE = 144, 100, 0.02
# By turns: clean twice, small and turned, and spoiled.
KINDS = ("clean", "clean", "small", "spoiled")
SUGGESTED = "JOIN prado_design d ON d.id = s.suggested_id"
LABELLED = "JOIN prado_design d ON d.id = s.design_id"


def write_heap(folder: Path, scans: int, seed: int) -> None:
    rng, made = Random(seed), specimens.make_designs(DESIGNS + 30, seed)
    listed = made[:DESIGNS]
    unlisted = [each for each in made if each.issuer not in {one.issuer for one in listed}]
    write_catalog(folder / "catalog", listed)
    common_first = rng.sample(listed, len(listed))
    shown = rng.choices(common_first, [1 / rank for rank in range(1, DESIGNS + 1)], k=scans)
    shown = [rng.choice(unlisted) if rng.random() < UNLISTED_SHARE else each for each in shown]
    # One design after another, because drawing a design's blank is the dearest part.
    shown.sort(key=lambda design: design.code)

    def write(number: int) -> None:
        design = shown[number]
        name = f"{number:05}_{design.code if design in listed else 'unlisted'}.jpg"
        (folder / "heap" / name).write_bytes(_photo(design, seed * 100_000 + number))

    (folder / "heap").mkdir()
    list(parallel_map(write, range(scans)))


def _photo(design: SpecimenDesign, seed: int) -> bytes:
    rng = Random(seed)
    document = specimens.render(design, design.sides[-1 if rng.random() < 0.25 else 0], seed)
    ground = _desk(rng.randrange(DESKS))
    if (kind := rng.choice(KINDS)) == "small":
        photo = photograph(document, seed, any_rotation=True, fill=(0.3, 0.5), ground=ground)
    else:
        photo = photograph(document, seed, ground=ground)
    if kind == "spoiled":
        photo = rng.choice(list(FAULTS.values()))(photo, seed)
    return encode_jpeg(photo.pixels)


@cache
def _desk(number: int) -> Pixels:
    return desk(Random(number), (1280, 960))


def prepare(folder: Path, scans: int, seed: int, catalogs: list[Path]) -> None:
    """Imports the heap, and exports the backbone, which an installation does once."""
    if not (folder / "heap").exists():
        write_heap(folder, scans, seed)
    if not (folder / "home").exists():
        product = Product(folder / "home")
        product.run("import_catalog", folder / "catalog", *catalogs)
        product.run("import_scans", "heap", folder / "heap")
        product.manage("shell", "-c", PREPARE_BACKBONE)


PREPARE_BACKBONE = """
from classifier.embeddings import Progress, prepare_backbone
prepare_backbone(Progress())
"""


def measure(folder: Path, join: str, *command: str) -> float:
    home = folder / command[0]
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(folder / "home" / "files", home / "files", copy_function=_link)
    shutil.copytree(folder / "home", home, ignore=lambda *_: ["files"], dirs_exist_ok=True)
    run = Product(home).run(*command)
    names = "labeler_scan s JOIN labeler_sourcename n ON n.source_id = s.source_id"
    with closing(sqlite3.connect(home / "idcurate.sqlite3")) as database:
        given = database.execute(f"SELECT n.name, d.code FROM {names} {join}").fetchall()
    wrong = [(Path(name).name, code) for name, code in given if code not in name]
    print(f"{' '.join(command)}: {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB, {run.lines[0]}")
    print(f"  {len(given):,} named, {len(wrong):,} of them wrongly: {wrong[:8]}", flush=True)
    return run.seconds


def _link(source: str, target: str) -> None:
    Path(target).hardlink_to(source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the heap for the next run")
    parser.add_argument("--scans", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=31)
    parser.add_argument("--catalog", type=Path, action="append", default=[], help="to add")
    parser.add_argument("--only", choices=["prepare", "matcher", "autolabel"])
    options = parser.parse_args()
    prepare(options.folder, options.scans, options.seed, options.catalog)
    runs = {
        "matcher": (SUGGESTED, "suggest", "heap", "--method", "matcher"),
        "autolabel": (LABELLED, "autolabel", "heap"),
    }
    seconds = [
        measure(options.folder, *runs[name]) for name in runs if options.only in (None, name)
    ]
    if len(seconds) == 2:
        print(f"autolabel is {seconds[0] / seconds[1]:.2f} times as fast (target 2)")


if __name__ == "__main__":
    main()
