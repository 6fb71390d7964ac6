"""Measure how often the matcher is right, and print each figure beside its target.

Cases are generated from the half of the catalog's designs that tuning did not use.
"""

import argparse
import csv
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import cases
from benchmarks.cases import Case, Maker, issuer_of, label_of, photo_case, sheet_case
from classifier.vision import specimens
from classifier.vision.matcher import (
    Base,
    Entry,
    Hints,
    Match,
    Matcher,
    ReferenceFeatures,
    build_base,
    describe,
)
from idcurate.core.geometry import Quad
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg

CONFIDENT = 0.9
CORNER_TOLERANCE = 0.02  # of the diagonal
other_holder = partial(photo_case, other_holder=True)


@dataclass(frozen=True)
class Outcome:
    """What `find_all` gave, with the first candidate's label for each match."""

    matches: list[Match]
    guesses: list[str]
    labels: list[str]
    quads: list[Quad]

    @property
    def answers(self) -> list[str]:
        return [guess for guess, one in zip(self.guesses, self.matches, strict=True) if one.known]

    @property
    def is_right(self) -> bool:
        return sorted(self.answers) == sorted(self.labels)

    @property
    def guessed_right(self) -> bool:
        return self.guesses[0] in self.labels

    @property
    def probability(self) -> float:
        return next((one.probability for one in self.matches[0].candidates), 0.0)

    @property
    def is_framed(self) -> bool:
        """An outline cannot tell a document's top, so it may start at any corner."""
        match, truth = self.matches[0], np.array(self.quads[0])
        if match.quad is None:
            return False
        turns = [np.roll(match.quad, turn, axis=0) for turn in range(1 if match.known else 4)]
        miss = np.linalg.norm(turns - truth, axis=2).max(axis=1).min()
        return bool(miss <= CORNER_TOLERANCE * np.linalg.norm(truth[0] - truth[2]))


class Bench:
    """An indexed folder of references."""

    def __init__(self, catalog: Path, scratch: Path, sources: Sequence[Path]) -> None:
        paths = cases.list_references(catalog)
        build_base(enumerate(parallel_map(describe_file, paths)), scratch)
        self.base, self.sources = Base.load(scratch), sources
        self.labels = [label_of(path) for path in paths]
        designs = {label: number for number, label in enumerate(self.labels)}
        self.entries = {
            number: Entry(designs[label], issuer_of(label))
            for number, label in enumerate(self.labels)
        }
        self.matcher = Matcher(self.base, {}, self.entries)

    def ask(
        self, case: Case, matcher: Matcher | None = None, hints: Hints | None = None
    ) -> Outcome:
        matches = (matcher or self.matcher).find_all(Picture(case.jpeg), hints or Hints())
        guesses = [
            self.labels[one.candidates[0].design] if one.candidates else "" for one in matches
        ]
        return Outcome(matches, guesses, case.labels, case.quads)

    def ask_without_issuer(self, case: Case) -> Outcome:
        return self._ask_without(case, issuer_of)

    def ask_without_design(self, case: Case) -> Outcome:
        """Its other versions stay in the catalog."""
        return self._ask_without(case, str)

    def _ask_without(self, case: Case, group_of: Callable[[str], str]) -> Outcome:
        own = group_of(case.labels[0])
        entries = {
            key: entry for key, entry in self.entries.items() if group_of(self.labels[key]) != own
        }
        return self.ask(Case(case.jpeg, [], case.quads), Matcher(self.base, {}, entries))

    def ask_with_wrong_issuer(self, case: Case) -> Outcome:
        """The hint names the issuer of the nearest foreign design, which tempts the most."""
        nearest = self.ask_without_issuer(case).guesses[0]
        return self.ask(case, hints=Hints(issuer=issuer_of(nearest) or "XXX"))

    def ask_with_twin(self, case: Case) -> Outcome:
        """A copy of the right reference joins the catalog as a design of its own."""
        source = next(path for path in self.sources if label_of(path) == case.labels[0])
        twin = self.labels.index(next(label for label in self.labels if label != case.labels[0]))
        entries = self.entries | {twin: Entry(twin)}
        return self.ask(case, Matcher(self.base, {twin: describe_file(source)}, entries))

    def run(
        self, group: str, maker: Maker, count: int, ask: Callable[[Case], Outcome] | None = None
    ) -> list[Outcome]:
        def one(number: int) -> Outcome:
            return (ask or self.ask)(cases.make_case(maker, group, self.sources, number))

        return list(parallel_map(one, range(count)))


class Report:
    def __init__(self) -> None:
        self.missed = False

    def figure(
        self, name: str, value: float, shown: str, least: float = 0, most: float = np.inf
    ) -> None:
        target = f"at least {least:g}" if least else f"at most {most:g}" if most < np.inf else ""
        missed = not least <= value <= most
        self.missed |= missed
        print(f"{name:52}{shown:>24}   {target}{'   MISSED' * missed}", flush=True)

    def share(
        self, name: str, flags: Iterable[bool], least: float = 0, most: float = np.inf
    ) -> None:
        counted = list(flags)
        percent = 100 * sum(counted) / max(len(counted), 1)
        self.figure(name, percent, f"{sum(counted)} of {len(counted)}, {percent:.1f}%", least, most)

    def right(self, name: str, outcomes: list[Outcome], least: float = 0) -> list[Outcome]:
        self.share(f"Right: {name}", (one.is_right for one in outcomes), least)
        return outcomes

    def labelled(self, name: str, outcomes: list[Outcome]) -> list[Outcome]:
        self.share(f"Given a label: {name}", (bool(one.answers) for one in outcomes), most=1)
        return outcomes


def describe_file(path: Path) -> ReferenceFeatures:
    return describe(Picture(path.read_bytes()))


def measure_real_photos(bench: Bench, folder: Path, report: Report) -> None:
    with (folder / "truth.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))

    def ask(row: dict[str, str]) -> Outcome:
        quads = [json.loads(row["quad"])] if row.get("quad") else []
        return bench.ask(Case((folder / row["file"]).read_bytes(), [row["label"]], quads))

    outcomes = report.right("real pictures", list(parallel_map(ask, rows)), 98)
    report.share("Corners: real photos", (one.is_framed for one in outcomes if one.quads), 95)


def measure_generated(bench: Bench, count: int, report: Report) -> None:
    def right(name: str, maker: Maker, times: int, least: float) -> list[Outcome]:
        return report.right(name, bench.run(name, maker, times * count), least)

    photos = right("phone photos", photo_case, 2, 98)
    photos += right("other holders", other_holder, 6, 95)
    photos += right("other holders, small and turned", partial(other_holder, small=True), 2, 95)
    for fault in [*specimens.FAULTS, "cut_off"]:
        photos += right(fault.replace("_", " "), partial(photo_case, fault=fault), 1, 97)
    sheets = right("A4 scan", sheet_case, 1, 97)
    sheets += right("A4 photocopy", partial(sheet_case, copied=True), 1, 97)
    right("both of two documents on a sheet", partial(sheet_case, count=2), 1, 97)
    foreign = bench.run("foreign", other_holder, 4 * count, bench.ask_without_issuer)
    unknown = report.labelled("other issuers' documents", foreign)
    unknown = unknown + report.labelled(
        "cards, pages, selfies", bench.run("stranger", cases.stranger_case, 2 * count)
    )
    single = photos + sheets + unknown
    report.share("A second document invented", (len(one.matches) > 1 for one in single), most=0.5)
    report.share("Corners: generated photos", (one.is_framed for one in photos), 95)
    report.share("Corners by outline: unknown designs", (one.is_framed for one in foreign))
    misled = bench.run("hints", other_holder, count, bench.ask_with_wrong_issuer)
    confident = (one.probability >= CONFIDENT and not one.guessed_right for one in misled)
    report.share("Confidently wrong under a wrong hint", confident, most=0)
    twinned = bench.run("twins", other_holder, count, bench.ask_with_twin)
    shared = (one.matches[0].twins and one.probability <= 0.5 for one in twinned)
    report.share("Twins flagged, sharing the probability", shared, 95)
    measure_calibration(single, report)


def measure_calibration(outcomes: list[Outcome], report: Report) -> None:
    probabilities = np.array([one.probability for one in outcomes])
    hits = np.array([one.guessed_right for one in outcomes])
    bins = np.minimum(probabilities * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, probabilities - hits)).sum() / len(outcomes)
    report.figure("Expected calibration error", error, f"{error:.3f}", most=0.05)


def measure_versions(scratch: Path, count: int, report: Report) -> None:
    """Fictional versions differ in one emblem, and every holder differs from both references."""
    designs = specimens.make_designs(100, seed=11)
    for design in designs:
        for side in design.sides:
            picture = encode_jpeg(specimens.reference_picture(design, side))
            (scratch / f"{design.code}_{side}.jpg").write_bytes(picture)
    bench = Bench(scratch, scratch / "base", [])
    revised = {design.seed for design in designs if design.version > 1}
    sides = [(one, side) for one in designs if one.seed in revised for side in one.sides]

    def ask(number: int) -> Outcome:
        design, side = sides[number % len(sides)]
        photo = specimens.photograph(specimens.render(design, side, 1 + number), number)
        return bench.ask(Case(encode_jpeg(photo.pixels), [design.code], [photo.quad]))

    report.right("look-alike fictional versions", list(parallel_map(ask, range(2 * count))), 95)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", type=Path, help="a folder of references")
    parser.add_argument("--photos", type=Path, help="real photos of them, with a truth.csv")
    parser.add_argument("--count", type=int, default=100, help="cases for each fault")
    parser.add_argument("--tuning", action="store_true", help="use the other half of the designs")
    options = parser.parse_args()
    report = Report()
    with tempfile.TemporaryDirectory() as base, tempfile.TemporaryDirectory() as fictional:
        sources = cases.list_sources(options.catalog, tuning=options.tuning)
        bench = Bench(options.catalog, Path(base), sources)
        print(f"{len(bench.labels):,} references; cases from {len(sources)} of them")
        if options.photos:
            measure_real_photos(bench, options.photos, report)
        measure_generated(bench, options.count, report)
        measure_versions(Path(fictional), options.count, report)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
