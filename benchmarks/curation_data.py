"""Generated scans for the benchmarks of findings and discovery.

    python -m benchmarks.curation_data FOLDER [--designs 30] [--scans 3000] [--seed 8] [--midv DIR]

writes catalog/, scans/ (one holder each), repeats/ (copies, and second photos of some of those
documents), spoiled/ and truth.json. The thresholds were set on seed 1.
"""

import argparse
import csv
import io
import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.cases import _cut_off
from classifier.vision import specimens
from classifier.vision.specimens import FAULTS, Photo, SpecimenDesign
from classifier.vision.specimens.drawing import scaled
from idcurate.core.geometry import flat_view, whole
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg

SIZE = (1000, 750)
EVERYDAY = ["low_contrast", "uneven_light", "flare", "blur", "motion", "gaussian_noise"]
Row = dict[str, Any]


def _resized(image: Image.Image, rng: Random) -> Image.Image:
    scale = rng.uniform(0.4, 0.8)
    return image.resize((round(image.width * scale), round(image.height * scale)))


COPIES: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    "resized": _resized,
    "recompressed": lambda image, rng: image,
    "quarter turn": lambda image, rng: image.rotate(rng.choice([90, 180, 270]), expand=True),
    "turned and resized": lambda image, rng: _resized(image.rotate(90, expand=True), rng),
    "tilted": lambda image, rng: image.rotate(
        rng.uniform(2, 12), Image.Resampling.BICUBIC, expand=True
    ),
}
SPOILS: dict[str, Callable[[Photo, int], Photo]] = {
    "blurred": FAULTS["blur"],
    "shaken": FAULTS["motion"],
    "glare": FAULTS["flare"],
    "dark": lambda photo, seed: Photo(photo.pixels // (4 + seed % 3), photo.quad),
    "cut_off": _cut_off,
    "tiny": lambda photo, seed: Photo(
        scaled(photo.pixels, 250), (np.array(photo.quad) / 4).tolist()
    ),
}


def _copy(jpeg: bytes, kind: str, rng: Random) -> bytes:
    copy, buffer = COPIES[kind](Image.open(io.BytesIO(jpeg)), rng), io.BytesIO()
    copy.save(buffer, "JPEG", quality=rng.randint(30, 60) if kind == "recompressed" else 80)
    return buffer.getvalue()


def side_of(design: SpecimenDesign) -> str:
    """Most designs show their front. Backs differ between holders in a little text alone."""
    return design.sides[-1] if design.seed % 4 == 0 else design.sides[0]


def take(design: SpecimenDesign, holder: int, seed: int) -> tuple[Photo, str]:
    """Of ten, one is cropped, one is from a fixed camera, and one has an everyday fault.

    The first two are what perceptual hashes take for duplicates of each other.
    """
    rng, document = Random(seed), specimens.render(design, side_of(design), holder)
    way = rng.choice(["cropped", "fixed camera", "fault", "turned", *["plain"] * 6])
    if way == "cropped":
        return Photo(document, whole((document.shape[1], document.shape[0]))), way
    scene = design.seed if way == "fixed camera" else seed
    photo = specimens.photograph(document, scene, SIZE, any_rotation=way == "turned")
    if way == "fault":
        photo = FAULTS[rng.choice(EVERYDAY)](photo, seed, strength=rng.uniform(0.3, 0.8))
    return photo, way


def _write_holder(folder: Path, seed: int, task: tuple[int, SpecimenDesign]) -> list[Row]:
    number, design = task
    own, rows = seed * 10**6 + number, list[Row]()
    rng = Random(f"repeat {own}")

    def write(part: str, data: bytes, **more: object) -> None:
        name = f"{part}/{number:05}.jpg"
        (folder / name).write_bytes(data)
        rows.append({"file": name, "label": design.code, "holder": number, **more})

    photo, way = take(design, number + 1, own)
    data = encode_jpeg(photo.pixels, 88)
    write("scans", data, way=way, quad=photo.quad, side=side_of(design))
    luck = rng.random()
    if luck < 0.12:
        kind = rng.choice(list(COPIES))
        write("repeats", _copy(data, kind, rng), way=kind, relation="duplicate")
    elif luck < 0.14:
        crop = encode_jpeg(flat_view(Picture(data), photo.quad, 600))
        write("repeats", crop, way="straightened", relation="duplicate")
    elif luck < 0.21:
        document = specimens.render(design, side_of(design), number + 1)
        again = specimens.photograph(document, -own, SIZE, any_rotation=rng.random() < 0.2)
        data = encode_jpeg(again.pixels, 88)
        write("repeats", data, way="again", relation="same_document", quad=again.quad)
    elif luck < 0.29:
        kind = rng.choice(list(SPOILS))
        document = specimens.render(design, side_of(design), -number - 1)
        spoiled = SPOILS[kind](specimens.photograph(document, -own, SIZE), own)
        write("spoiled", encode_jpeg(spoiled.pixels, 88), way=kind, quad=spoiled.quad, holder=-own)
    return rows


def generate(folder: Path, design_count: int, scans: int, seed: int) -> None:
    designs = specimens.make_designs(design_count, seed)
    for part in ("catalog", "scans", "repeats", "spoiled"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for design in designs:
        picture = encode_jpeg(specimens.reference_picture(design, side_of(design)))
        (folder / f"catalog/{design.code}_{side_of(design)}.jpg").write_bytes(picture)
    # Design by design, which draws each layout once, under numbers that give nothing away.
    numbers = Random(seed).sample(range(scans), scans)
    tasks = [(n, designs[place * design_count // scans]) for place, n in enumerate(numbers)]
    rows = parallel_map(partial(_write_holder, folder, seed), tasks)
    (folder / "truth.json").write_text(json.dumps([row for some in rows for row in some]))


def convert_midv(source: Path, folder: Path) -> None:
    """The same layout from the MIDV sample, with a copy of each picture."""
    shutil.copytree(source / "catalog", folder / "catalog", dirs_exist_ok=True)
    rows, rng = list[Row](), Random(0)
    with (source / "truth.csv").open() as table:
        for number, row in enumerate(csv.DictReader(table)):
            data, kind = (source / row["file"]).read_bytes(), rng.choice(list(COPIES))
            # The photos of a design are all of one document.
            holder = row["label"] if row["file"].startswith("photos") else number
            shared = {"label": row["label"], "holder": holder}
            for part, content, more in [
                ("scans", data, {"way": "midv"}),
                ("repeats", _copy(data, kind, rng), {"way": kind, "relation": "duplicate"}),
            ]:
                (folder / part).mkdir(exist_ok=True)
                (folder / f"{part}/{number:05}.jpg").write_bytes(content)
                rows.append({"file": f"{part}/{number:05}.jpg", **shared, **more})
    (folder / "truth.json").write_text(json.dumps(rows))


def read_truth(folder: Path) -> dict[str, Row]:
    return {row["file"]: row for row in json.loads((folder / "truth.json").read_text())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write generated scans and their truth.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--designs", type=int, default=30)
    parser.add_argument("--scans", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=8)
    parser.add_argument("--midv", type=Path, help="take the pictures from this MIDV sample")
    given = parser.parse_args()
    if given.midv:
        convert_midv(given.midv, given.folder)
    else:
        generate(given.folder, given.designs, given.scans, given.seed)
