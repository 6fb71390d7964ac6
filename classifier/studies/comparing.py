"""The protocol of Sicre et al.: train, test on other scans, and time."""

import time
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from classifier.findings import linking
from classifier.methods import LEARNERS, matcher
from classifier.methods.base import Method, Question
from classifier.models.studies import Study
from classifier.studies import cases, scoring
from classifier.studies.bench import Bench, learns, make_ready
from classifier.studies.folds import Case, Fold, k_folds, thinned
from idcurate.core import gates
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from labeler.suggestions import Answer

Row = dict[str, Any]
# Candidates per scan, which is as deep as mAP looks.
TOP = 50
# Of a learner, whose other answers come from shared descriptors.
TIMED_SCANS = 12


class Comparison:
    def __init__(self, progress: Progress, study: Study) -> None:
        self._progress, self._study = progress, study
        self._group_of = cases.kin(progress, study.dataset)
        own, self._unreadable = self._sample(study.dataset, self._group_of)
        if study.tested_on:
            self._folds = [self._across(own, study.tested_on)]
        else:
            shared = _in_the_catalog(progress, study.dataset, self._group_of)
            testable = [case for case in own if case.group not in shared]
            self._folds = k_folds(testable, study.folds, study.seed)
            if 0 < len(self._folds) < study.folds:
                progress.log(f"There are documents for only {len(self._folds)} folds.")
        self._tested = [case for fold in self._folds for case in fold.test]
        if not self._tested:
            raise StoppedError("No checked scan is left to test on.")
        self._benches: dict[tuple[int, int | None], Bench] = {}

    def scope(self) -> Row:
        return {
            "scans": len(self._tested),
            "documents": len({case.group for case in self._tested}),
            "designs": len({case.example.design for case in self._tested}),
            "folds": len(self._folds),
            "unreadable": self._unreadable,
        }

    def rows(self) -> Iterator[Row]:
        for name in self._study.methods:
            try:
                yield {"method": name, **self._measure(name)}
            except StoppedError as error:
                yield {"method": name, "error": str(error)}

    def _measure(self, name: str) -> Row:
        answers, times = self._trial(name, None)
        row = scoring.measures(self._tested, answers)
        curve = [
            {"size": size, **scoring.accuracy(self._tested, self._trial(name, size)[0])}
            for size in self._study.sizes
            if learns(name)
        ]
        return {**row, "ms_per_scan": round(1000 * fmean(times), 1), "by_size": curve}

    def _trial(self, name: str, size: int | None) -> tuple[list[Answer], list[float]]:
        """An answer for each tested scan, and the seconds that some took from the file on."""
        progress, answers, times = self._progress, list[Answer](), list[float]()
        for number, fold in enumerate(self._folds):
            bench = self._bench(number, size, learns(name))
            method = bench.method(progress, name)
            make_ready(progress, method, [case.hints for case in fold.test])
            _timed(method, fold.test[0])  # loads what the forked processes will share
            step = f"Testing {name}, fold {number + 1} of {len(self._folds)}"
            if name in LEARNERS:
                answers += progress.track(step, self._shared(method, fold.test), len(fold.test))
                timed = fold.test[:: max(1, len(self._tested) // TIMED_SCANS)]
                times += [_timed(method, case)[1] for case in timed if size is None]
            else:
                for answer, took in progress.track(step, _each(method, fold.test), len(fold.test)):
                    answers.append(answer)
                    times.append(took)
            bench.discard(name)
        return answers, times

    def _shared(self, method: Method, tested: list[Case]) -> Iterator[Answer]:
        name, found = self._corners

        def ask(case: Case) -> Answer:
            stored, answers = case.example.stored, {name: found[case.example.scan]}
            return method.answer(
                Question(stored.picture, case.hints, TOP, cache=stored.cache, answers=answers)
            )

        return parallel_map(ask, tested)

    def _bench(self, number: int, size: int | None, with_scans: bool) -> Bench:
        fold, study = self._folds[number], self._study
        if not with_scans:
            return Bench(study, [], self._promoted_outside(fold))
        if (number, size) not in self._benches:
            training = thinned(fold.training, size, study.seed) if size else fold.training
            framed = [self._framed(case) for case in training]
            self._benches[number, size] = Bench(study, framed, self._promoted_outside(fold))
        return self._benches[number, size]

    def _framed(self, case: Case) -> Case:
        quad = case.example.quad or self._corners[1][case.example.scan]["quad"]
        return case._replace(example=case.example._replace(quad=quad))

    @cached_property
    def _corners(self) -> tuple[str, dict[int, Answer]]:
        """Found anew, because the stored ones may come from a scan's own promoted copy."""
        finder = matcher.load(None)
        every = {case.example.scan: case for fold in self._folds for part in fold for case in part}

        def find(case: Case) -> Answer:
            return finder.answer(
                Question(case.example.stored.picture, cache=case.example.stored.cache)
            )

        found = self._progress.track(
            "Finding corners", parallel_map(find, every.values()), len(every)
        )
        return finder.name, dict(zip(every, found, strict=True))

    def _promoted_outside(self, fold: Fold) -> list[int]:
        held = {case.group for case in fold.test} | self._copied
        promoted = self._study.dataset.scans.exclude(promoted_to=None)
        return [
            reference
            for scan, reference in promoted.values_list("pk", "promoted_to")
            if self._group_of.get(scan, scan) not in held
        ]

    @cached_property
    def _copied(self) -> set[int]:
        """The groups that have a file, a copy or a document in the other dataset too."""
        if (other := self._study.tested_on) is None:
            return set()
        alike = linking.shared_with(self._progress, self._study.dataset, other)
        identical = _groups_with(self._study.dataset, self._group_of, other.scans.all())
        return identical | {self._group_of.get(scan, scan) for scan in alike}

    def _across(self, own: list[Case], other: Dataset) -> Fold:
        gates.enter(other.pk)
        group_of = cases.kin(self._progress, other)
        test, unreadable = self._sample(other, group_of)
        shared = _in_the_catalog(self._progress, other, group_of)
        self._unreadable += unreadable
        training = [case for case in own if case.group not in self._copied]
        if left_out := len(own) - len(training):
            self._progress.log(f"Not training on {left_out:,} scans of documents in {other} too.")
        return Fold(training, [case for case in test if case.group not in shared])

    def _sample(self, dataset: Dataset, group_of: dict[int, int]) -> tuple[list[Case], list[int]]:
        return cases.sample(self._progress, dataset, group_of, self._study.sample, self._study.seed)


def _groups_with(dataset: Dataset, group_of: dict[int, int], scans: QuerySet[Scan]) -> set[int]:
    """The dataset's groups that hold the same file as one of these scans."""
    same = dataset.scans.filter(source__sha256__in=scans.values("source__sha256"))
    return {group_of.get(scan, scan) for scan in same.values_list("pk", flat=True)}


def _in_the_catalog(progress: Progress, dataset: Dataset, group_of: dict[int, int]) -> set[int]:
    """Every method learns from a scan that is shared as a reference, so none is tested on it."""
    shared = Scan.objects.filter(promoted_to__shared_by__isnull=False)
    if groups := _groups_with(dataset, group_of, shared):
        progress.log(f"Leaving out {len(groups):,} documents that are shared as references.")
    return groups


def _timed(method: Method, case: Case) -> tuple[Answer, float]:
    """In processor time, which other work on the machine barely changes."""
    started = time.process_time()
    answer = method.answer(Question(case.example.stored.picture, case.hints, TOP))
    return answer, time.process_time() - started


def _each(method: Method, tested: list[Case]) -> Iterator[tuple[Answer, float]]:
    return parallel_map(lambda case: _timed(method, case), tested)
