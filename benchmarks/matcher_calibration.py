"""Measure whether the matcher's probabilities mean what they say, on cases that are in doubt.

Every picture is of another holder, and half of them are badly spoiled. In ten cases, one has its
design left out of the catalog while its other versions stay, and two have their issuer left out.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

from benchmarks import cases
from benchmarks.cases import Case, label_of, photo_case
from benchmarks.matcher_accuracy import CONFIDENT, Bench, Outcome, Report, measure_calibration
from classifier.vision import specimens
from classifier.vision.matcher import refit
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg

SIZE = (960, 720)
STRENGTHS = (0.5, 2.0)
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.98, 1)


def spoiled_case(sources: Sequence[Path], seed: int) -> Case:
    """Two faults, each up to twice as strong as in the other benchmarks."""
    chance = Random(seed)
    document = specimens.swap_holder(Picture(sources[0].read_bytes()).rgb(1000), seed)
    photo = specimens.photograph(document, seed, SIZE, any_rotation=True, fill=(0.45, 0.9))
    for fault in chance.sample(list(specimens.FAULTS), 2):
        photo = specimens.FAULTS[fault](photo, seed, strength=chance.uniform(*STRENGTHS))
    return Case(encode_jpeg(photo.pixels), [label_of(sources[0])], [photo.quad])


plain_case = partial(photo_case, other_holder=True, size=SIZE)


def run(bench: Bench, group: str, maker: cases.Maker, count: int) -> list[Outcome]:
    ways = [bench.ask_without_design, *[bench.ask_without_issuer] * 2, *[bench.ask] * 7]

    def one(number: int) -> Outcome:
        return ways[number % len(ways)](cases.make_case(maker, group, bench.sources, number))

    return list(parallel_map(one, range(count)))


def print_reliability(outcomes: list[Outcome]) -> None:
    print("| Shown | Cases | Mean shown | Right |")
    for low, high in pairwise(BANDS):
        if band := [one for one in outcomes if low <= min(one.probability, 0.999) < high]:
            shown = sum(one.probability for one in band) / len(band)
            right = sum(one.guessed_right for one in band) / len(band)
            print(f"| {low:.0%} to {high:.0%} | {len(band)} | {shown:.1%} | {right:.1%} |")


def measure(plain: list[Outcome], spoiled: list[Outcome], report: Report) -> None:
    for name, outcomes in [("Plain", plain), ("Spoiled", spoiled), ("All", plain + spoiled)]:
        print(name)
        print_reliability(outcomes)
    measure_calibration(outcomes, report)
    hits = (one.guessed_right for one in outcomes if abs(one.probability - CONFIDENT) <= 0.05)
    report.share("Right when shown at 85% to 95%", hits, least=85)


def measure_missing_versions(outcomes: list[Outcome], report: Report) -> None:
    report.share("Design left out: given a label", (bool(one.answers) for one in outcomes))
    for least in CONFIDENT, 0.98:
        sure = (one.probability >= least for one in outcomes)
        report.share(f"Design left out: shown at {least:.0%} or more", sure)


def print_fit(bench: Bench, outcomes: list[Outcome]) -> None:
    designs = {bench.labels[key]: entry.design for key, entry in bench.entries.items()}
    scored = [
        (
            [(guess.design, guess.score) for guess in one.matches[0].candidates],
            designs[one.labels[0]] if one.labels else None,
        )
        for one in outcomes
    ]
    print(refit(scored))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path, help="a folder of references")
    parser.add_argument("--count", type=int, default=1000, help="plain cases, and as many spoiled")
    parser.add_argument("--fit", action="store_true", help="fit on the other half of the designs")
    options = parser.parse_args()
    report = Report()
    with tempfile.TemporaryDirectory() as base:
        sources = cases.list_sources(options.catalog, tuning=options.fit)
        bench = Bench(options.catalog, Path(base), sources)
        plain = run(bench, "plain", plain_case, options.count)
        spoiled = run(bench, "calibration", spoiled_case, options.count)
        if options.fit:
            print_fit(bench, plain + spoiled)
        else:
            measure(plain, spoiled, report)
            measure_missing_versions(plain[::10], report)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
