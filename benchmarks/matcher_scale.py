"""Measure how the matcher's cost grows with the picture and with the catalog.

Costs are CPU time of one core, decoding included. Rivals take turns, picture by picture.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks import cases
from benchmarks.cases import issuer_of, label_of
from benchmarks.matcher_accuracy import Report, describe_file
from classifier.vision.matcher import FLAT_LIMIT, Base, Entry, Matcher, build_base
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture

TWO_MEGAPIXELS, TWELVE_MEGAPIXELS = (1632, 1224), (4000, 3000)
PHOTOS = 60


def index(catalog: Path, folder: Path) -> float:
    """Seconds from pictures to a written base, on all cores."""
    started = time.perf_counter()
    build_base(enumerate(parallel_map(describe_file, cases.list_references(catalog))), folder)
    return time.perf_counter() - started


def open_matcher(folder: Path) -> Matcher:
    base = Base.load(folder)
    return Matcher(base, {}, {reference: Entry(reference) for reference in base.references})


def make_photos(sources: Sequence[Path], size: tuple[int, int]) -> list[bytes]:
    maker = partial(cases.photo_case, other_holder=True, size=size)
    made = parallel_map(partial(cases.make_case, maker, "scale", sources), range(PHOTOS))
    return [case.jpeg for case in made]


def compare(
    report: Report, name: str, rivals: list[tuple[Matcher, list[bytes]]], most: float
) -> None:
    spent = [0.0, 0.0]
    for number in range(PHOTOS):
        for side, (matcher, photos) in enumerate(rivals):
            started = time.process_time()
            matcher.identify(Picture(photos[number]))
            spent[side] += 1000 * (time.process_time() - started) / PHOTOS
    ratio = spent[0] / spent[1]
    report.figure(name, ratio, f"{spent[0]:.0f} / {spent[1]:.0f} ms = {ratio:.2f}", most=most)


def work(folder: Path, photos: list[bytes]) -> float:
    """The peak megabytes of a process that loads the base and identifies the photos."""
    matcher = open_matcher(folder)
    for photo in photos:
        matcher.identify(Picture(photo))
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, `getrusage` also counts the parent's peak before the spawn
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


def measure_memory(report: Report, folder: Path, photos: list[bytes], most: float) -> None:
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        peak = fresh.apply(work, (folder, photos))
    report.figure(
        f"A worker's peak memory, {folder.name} catalog", peak, f"{peak:.0f} MB", most=most
    )


def measure_change(report: Report, folder: Path, sources: Sequence[Path], photo: bytes) -> None:
    """The worst case: the additions are full, and a reference of the base is removed as well."""
    base = Base.load(folder)
    first = max(base.references) + 1
    added = {first + n: describe_file(sources[n % len(sources)]) for n in range(FLAT_LIMIT - 1)}
    started = time.perf_counter()
    added[first + len(added)] = describe_file(sources[0])
    entries = {reference: Entry(reference) for reference in [*base.references, *added][1:]}
    Matcher(base, added, entries).identify(Picture(photo))
    seconds = time.perf_counter() - started
    report.figure(
        f"Add, remove and answer, {folder.name} catalog", seconds, f"{seconds:.2f} s", most=2
    )


def measure_unknown(report: Report, catalog: Path, folder: Path, photos: list[bytes]) -> None:
    """The unknown photos are the known ones, with their issuers taken out of the catalog."""
    sources = cases.list_sources(catalog)
    labels = [cases.make_case(_label_only, "scale", sources, n).labels[0] for n in range(PHOTOS)]
    hidden = {issuer_of(label) for label in labels}
    entries = {
        number: Entry(number)
        for number, path in enumerate(cases.list_references(catalog))
        if issuer_of(label_of(path)) not in hidden
    }
    without = Matcher(Base.load(folder), {}, entries)
    compare(report, "Unknown against known", [(without, photos), (open_matcher(folder), photos)], 5)


def _label_only(sources: Sequence[Path], _: int) -> cases.Case:
    return cases.Case(b"", [label_of(sources[0])], [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path, help="a folder of 2,400 references")
    parser.add_argument("--large", type=Path, help="the same folder grown to 24,000")
    parser.add_argument("--peers", type=Path, help="the baselines' script, peers.py")
    options = parser.parse_args()
    report, sources = Report(), cases.list_sources(options.catalog)
    photos, huge = (make_photos(sources, size) for size in (TWO_MEGAPIXELS, TWELVE_MEGAPIXELS))
    with tempfile.TemporaryDirectory() as scratch:
        usual, large = Path(scratch, "usual"), Path(scratch, "large")
        seconds = index(options.catalog, usual)
        report.figure("Building the index", seconds, f"{seconds:.0f} s")
        if options.peers:
            started = time.perf_counter()
            subprocess.check_output(
                [sys.executable, options.peers, "flann", options.catalog, sources[0]]
            )
            theirs = time.perf_counter() - started
            shown = f"{seconds:.0f} / {theirs:.0f} s = {seconds / theirs:.2f}"
            report.figure("Building, against flann", seconds / theirs, shown, most=1)
        compare(
            report,
            "12 against 2 megapixels",
            [(open_matcher(usual), one) for one in (huge, photos)],
            2,
        )
        measure_unknown(report, options.catalog, usual, photos)
        measure_memory(report, usual, photos, 600)
        measure_change(report, usual, sources, photos[0])
        if options.large:
            seconds = index(options.large, large)
            report.figure("Building the large index", seconds, f"{seconds:.0f} s")
            compare(
                report,
                "Large against usual catalog",
                [(open_matcher(one), photos) for one in (large, usual)],
                1.5,
            )
            measure_memory(report, large, photos, 1500)
            measure_change(report, large, sources, photos[0])
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
