"""Make test pictures from a folder of references.

    python -m benchmarks.cases CATALOG FOLDER [--count N]

writes the hard mix (other holders, small documents on clutter, every fault) and its truth.csv.
"""

import argparse
import csv
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np

from classifier.vision import specimens
from classifier.vision.specimens import FAULTS, Photo, on_sheet, photograph, swap_holder
from idcurate.core.geometry import Pixels, Quad
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg

PRADO_CODE = re.compile(r"[A-Z]{3}-[A-Z]{2}-\d{5}")
PHONE = (1600, 1200)


@dataclass(frozen=True)
class Case:
    """A picture, with the label and corners of each catalog document in it."""

    jpeg: bytes
    labels: list[str]
    quads: list[Quad]


Maker = Callable[[Sequence[Path], int], Case]


def label_of(reference: Path) -> str:
    code = PRADO_CODE.match(reference.name)
    return code.group() if code else re.sub(r"_(recto|verso)$", "", reference.stem)


def issuer_of(label: str) -> str:
    """From a code such as FRA-AO-01001, or a MIDV name such as 01_alb_id."""
    found = re.match(r"(?:\d\d_)?([A-Za-z]{3})[-_]", label)
    return found.group(1).upper() if found else ""


def list_references(catalog: Path) -> list[Path]:
    return sorted(path for path in catalog.iterdir() if path.suffix in {".jpg", ".png"})


def list_sources(catalog: Path, *, tuning: bool = False) -> list[Path]:
    """The references that cases are made from: every second design is kept for tuning."""
    real = [path for path in list_references(catalog) if not path.name.startswith("decoy")]
    real = [path for path in real if PRADO_CODE.match(path.name)] or real
    half = set(sorted({label_of(path) for path in real})[0 if tuning else 1 :: 2])
    return [path for path in real if label_of(path) in half]


def make_case(maker: Maker, group: str, sources: Sequence[Path], number: int) -> Case:
    """Cases go through the sources in turn. Other groups and sources have other seeds."""
    seed = zlib.crc32(f"{group} {sources[0].name}".encode())
    order = Random(seed).sample(sources, len(sources))
    turn = number % len(order)
    return maker(order[turn:] + order[:turn], seed + number)


def photo_case(
    sources: Sequence[Path],
    seed: int,
    *,
    other_holder: bool = False,
    small: bool = False,
    fault: str = "",
    size: tuple[int, int] = PHONE,
) -> Case:
    document = _document(sources[0], seed, other_holder)
    if small:
        photo = photograph(document, seed, size, any_rotation=True, fill=(0.3, 0.5))
    else:
        photo = photograph(document, seed, size)
    if fault:
        photo = {**FAULTS, "cut_off": _cut_off}[fault](photo, seed)
    return Case(encode_jpeg(photo.pixels), [label_of(sources[0])], [photo.quad])


def sheet_case(sources: Sequence[Path], seed: int, *, count: int = 1, copied: bool = False) -> Case:
    chosen = sources[:count]
    documents = [_document(path, seed, False) for path in chosen]
    # Two upright passport covers do not fit above one another.
    if count > 1 and any(one.shape[0] > one.shape[1] for one in documents):
        return sheet_case(sources[1:], seed, count=count, copied=copied)
    pixels, quads = on_sheet(documents, seed)
    if copied:
        pixels = FAULTS["photocopy"](Photo(pixels, quads[0]), seed).pixels
    return Case(encode_jpeg(pixels), [label_of(path) for path in chosen], quads)


def stranger_case(_: Sequence[Path], seed: int) -> Case:
    """Nothing from the catalog: a bank card, a fictional document, or no document."""
    kind, turn = seed % 6, seed // 6
    if kind < 4:
        return Case(encode_jpeg(specimens.not_a_document(4 * turn + kind)), [], [])
    design = specimens.make_designs(6, seed)[turn % 6]
    card = _bank_card(seed) if kind == 4 else specimens.render(design, design.sides[0], 1)
    return Case(encode_jpeg(photograph(card, seed, PHONE).pixels), [], [])


def hard_case(sources: Sequence[Path], seed: int) -> Case:
    """By turns another holder, another holder's small document, and twice a fault."""
    kind, turn = seed % 4, seed // 4
    fault = list(FAULTS)[turn % len(FAULTS)] if kind > 1 else ""
    return photo_case(sources, seed, other_holder=kind < 3, small=kind == 1, fault=fault)


def _document(path: Path, seed: int, other_holder: bool) -> Pixels:
    pixels = Picture(path.read_bytes()).rgb(1000)
    return swap_holder(pixels, seed) if other_holder else pixels


def _cut_off(photo: Photo, seed: int) -> Photo:
    """A fifth of the document's width or height is out of the frame."""
    corners = np.array(photo.quad)
    axis, far_side = seed % 2, seed // 2 % 2
    edge = round(corners[:, axis].min() + np.ptp(corners[:, axis]) * (0.8 if far_side else 0.2))
    before, after = np.split(photo.pixels, [edge], axis=1 - axis)
    corners[:, axis] -= 0 if far_side else edge
    return Photo(np.ascontiguousarray(before if far_side else after), corners.tolist())


def _bank_card(seed: int) -> Pixels:
    chance = np.random.default_rng(seed)
    colours = chance.integers(0, 200, (2, 3, 3), np.uint8)
    card = np.asarray(cv2.resize(colours, (856, 540), interpolation=cv2.INTER_CUBIC), np.uint8)
    cv2.rectangle(card, (90, 190), (210, 280), (212, 180, 90), cv2.FILLED)
    number = " ".join(str(group) for group in chance.integers(1000, 9999, 4))
    for text, place, scale in [
        ("EXAMPLE BANK", (420, 80), 1.6),
        (number, (80, 360), 1.8),
        (f"VALID THRU {chance.integers(1, 13):02}/31", (330, 420), 0.9),
        ("A N OTHER", (80, 490), 1.3),
    ]:
        cv2.putText(card, text, place, cv2.FONT_HERSHEY_DUPLEX, scale, (240, 240, 240), 2)
    return card


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the hard mix and its truth.csv.")
    parser.add_argument("catalog", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=192)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    make = partial(make_case, hard_case, "hard mix", list_sources(arguments.catalog))
    with (arguments.folder / "truth.csv").open("w", newline="") as file:
        truth = csv.writer(file)
        truth.writerow(["file", "label"])
        for number, case in enumerate(parallel_map(make, range(arguments.count))):
            name = f"hard{number:04}.jpg"
            (arguments.folder / name).write_bytes(case.jpeg)
            truth.writerow([name, case.labels[0]])


if __name__ == "__main__":
    main()
