"""Read zones with `read_mrz` and with RapidOCR, on the same pictures in the same run.

Rates use all cores, count decoding and leave out start-up. FOLDER keeps the generated pictures.
"""

import argparse
import csv
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.matcher_accuracy import Report
from benchmarks.product import Product
from benchmarks.zones import document
from classifier.vision import specimens
from classifier.vision.mrz.formats import FORMATS
from classifier.vision.ocr import engine
from idcurate.core.parallel import CORES, parallel_map
from idcurate.core.pictures import Picture, encode_jpeg

CLEAR = [38, 39, 41, 42, 44, 45, 46, 47, 49, 51, 52, 54]
GLARING_OR_CUT = [40, 43, 48, 50, 53]
CLEAN, SPOILED, PEER_SAMPLE = 300, 600, 30
Truth = dict[str, list[str]]
Lines = dict[str, dict[str, Any]]


def generated(folder: Path, seed: int) -> tuple[Truth, Truth]:
    """Clean scans, and photos at any angle with one of the faults or a finger on the zone."""

    def write(number: int) -> tuple[str, list[str]]:
        (flat, lines), rng = document(seed + number), Random(seed + number)
        if number < CLEAN:
            pixels = specimens.on_sheet([flat], number)[0] if number % 5 == 0 else flat
        else:
            photo = specimens.photograph(flat, number, (1600, 1200), any_rotation=True)
            pixels = rng.choice(list(specimens.FAULTS.values()))(photo, number).pixels
        (folder / f"{number:03}.jpg").write_bytes(encode_jpeg(pixels))
        return str(folder / f"{number:03}.jpg"), lines

    if not (listing := folder / "truth.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        listing.write_text(json.dumps(list(parallel_map(write, range(CLEAN + SPOILED)))))
    truth = json.loads(listing.read_text())
    return dict(truth[:CLEAN]), dict(truth[CLEAN:])


def ours(paths: list[str]) -> tuple[Lines, float]:
    with tempfile.TemporaryDirectory() as home:
        run = Product(Path(home)).run("read_mrz", *paths)
    seconds = (run.arrivals[-1] - run.arrivals[0]) * len(paths) / (len(paths) - CORES)
    return {line["file"]: line for line in run.lines}, seconds


def peer(paths: list[str]) -> tuple[Lines, float]:
    """RapidOCR as it comes, a process for each core. Its lines are judged by our check digits."""
    reader = engine()
    reader(Picture(Path(paths[0]).read_bytes()).rgb(600))

    def read(path: str) -> dict[str, Any]:
        texts = reader(path).txts or ()
        long = [line for text in texts if len(line := re.sub(r"\s", "", text.upper())) >= 28]
        for format, top in product(FORMATS, range(len(long))):
            lines = long[top : top + format.height]
            text, lengths = "".join(lines), [format.width] * format.height
            fits = [*map(len, lines)] == lengths and all(
                map(str.__contains__, format.alphabets, text)
            )
            if fits and format.is_valid(text):
                return {"lines": lines, "valid": True}
        return {"lines": long[-3 if long and len(long[-1]) < 33 else -2 :], "valid": False}

    started = time.perf_counter()
    lines = dict(zip(paths, parallel_map(read, paths), strict=True))
    return lines, time.perf_counter() - started


def has_wrong_checked_field(line: dict[str, Any], true: list[str]) -> bool:
    [format] = [each for each in FORMATS if each.name == line["format"]]
    if len(text := "".join(true)) != len("".join(line["lines"])):
        return True
    right = format.fields(text)
    return any(line["fields"][name] != right[name] for name in format.checked & right.keys())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("midv", type=Path, help="a folder with photos/ and truth.csv")
    parser.add_argument("prado", type=Path, help="a folder of PRADO's pictures")
    parser.add_argument("--seed", type=int, default=100_000)
    parser.add_argument("--without-peer", action="store_true")
    options, report = parser.parse_args(), Report()
    clean, spoiled = generated(options.folder.resolve(), options.seed)
    with (options.midv / "truth.csv").open() as file:
        midv = {str(options.midv / row["file"]): row["mrz"].split() for row in csv.DictReader(file)}
    clear, hard = (
        [str(options.midv / f"photos/photo{n:03}.jpg") for n in each]
        for each in (CLEAR, GLARING_OR_CUT)
    )
    prado = sorted(map(str, options.prado.rglob("*.jpg")))
    truth = {**clean, **spoiled, **midv}

    def judge(name: str, read: Lines, at_least: Callable[[float], float]) -> int:
        def exact(path: str) -> bool:
            return bool(read[path]["lines"] == truth[path])

        report.share(f"{name}: MIDV, clear, exact", map(exact, clear), at_least(91))
        safe = (exact(path) or not read[path]["valid"] for path in hard)
        report.share(f"{name}: MIDV, glare or cut, exact or not valid", safe, at_least(100))
        report.share(f"{name}: clean scans exact", map(exact, clean.keys() & read), at_least(98))
        report.share(f"{name}: spoiled photos exact", map(exact, spoiled.keys() & read))
        report.share(f"{name}: PRADO valid", (read[path]["valid"] for path in prado))
        return sum(read[path]["valid"] for path in prado)

    shared = [*clear, *hard, *prado, *list(clean)[:PEER_SAMPLE], *list(spoiled)[:PEER_SAMPLE]]
    read, seconds = ours(shared)
    read |= ours(sorted(truth.keys() - read.keys()))[0]
    valid = judge("read_mrz", read, lambda share: share)
    known = [path for path in truth if read[path]["valid"]]
    wrong = [path for path in known if has_wrong_checked_field(read[path], truth[path])]
    share = 100 * len(wrong) / len(known)
    report.figure(
        "Valid with a wrong checked field", share, f"{len(wrong)} of {len(known)}", most=0.5
    )
    report.share("Valid and exact", (read[path]["lines"] == truth[path] for path in known))
    print(f"read_mrz: {len(shared) / seconds:.1f} pictures a second")
    if not options.without_peer:
        theirs, their_seconds = peer(shared)
        lead = valid - judge("RapidOCR", theirs, lambda share: 0)
        print(f"RapidOCR: {len(shared) / their_seconds:.2f} pictures a second")
        report.figure("More of PRADO valid", lead, f"{lead}", least=1)
        ratio = their_seconds / seconds
        report.figure("Times RapidOCR's rate", ratio, f"{ratio:.1f}", least=10)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
