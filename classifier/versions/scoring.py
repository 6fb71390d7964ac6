"""Judge a model on labelled scans. Answering "unknown" counts as wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from classifier.methods import matcher
from classifier.methods.base import Method, Question, ranked
from classifier.methods.learning import Example, over_readable
from idcurate.core.progress import Progress

FORMAT = 1
BINS = 10


class Outcome(NamedTuple):
    scan: int
    design: int
    known: bool
    # The likeliest designs' probabilities, best first.
    scores: dict[int, float]

    @property
    def best(self) -> int:
        return next(iter(self.scores), 0)

    @property
    def probability(self) -> float:
        return self.scores.get(self.best, 0)

    @property
    def is_right(self) -> bool:
        return self.known and self.best == self.design


class Bin(TypedDict):
    """Scans whose best guess had about this probability, and how often that guess was right."""

    scans: int
    probability: float
    accuracy: float


class Report(TypedDict):
    format: int
    interval: tuple[float, float]
    class_accuracy: float
    map: float
    unknown: int
    # Design, scans and how many of them were right.
    per_class: list[tuple[int, int, int]]
    calibration: list[Bin]
    calibration_error: float


def outcomes(
    progress: Progress, step: str, method: Method, examples: Sequence[Example]
) -> list[Outcome]:
    finder = matcher.MatcherMethod.name

    def ask(example: Example) -> Outcome:
        framed = {finder: ranked([], 0, example.quad)}
        stored = example.stored
        answer = method.answer(Question(stored.picture, cache=stored.cache, answers=framed))
        scores = {guess["design"]: guess["probability"] for guess in answer["candidates"]}
        return Outcome(example.scan, example.design, answer["known"], scores)

    return [outcome for _, outcome in over_readable(progress, step, ask, examples)]


def accuracy(judged: Sequence[Outcome]) -> float | None:
    return sum(each.is_right for each in judged) / len(judged) if judged else None


def report(judged: Sequence[Outcome]) -> Report | None:
    from classifier.vision import metrics

    if not judged:
        return None
    truth = [each.design for each in judged]
    named = [each.best if each.known else metrics.UNKNOWN for each in judged]
    right, bins = Counter(each.design for each in judged if each.is_right), calibration(judged)
    gaps = [each["scans"] * abs(each["probability"] - each["accuracy"]) for each in bins]
    return {
        "format": FORMAT,
        "interval": metrics.share_interval(right.total(), len(judged)),
        "class_accuracy": metrics.class_accuracy(truth, named),
        "map": metrics.mean_average_precision(truth, [each.scores for each in judged]),
        "unknown": named.count(metrics.UNKNOWN),
        "per_class": [(design, scans, right[design]) for design, scans in Counter(truth).items()],
        "calibration": bins,
        "calibration_error": sum(gaps) / len(judged),
    }


def calibration(judged: Sequence[Outcome]) -> list[Bin]:
    claimed = np.array([each.probability for each in judged])
    hits = np.array([each.best == each.design for each in judged])
    bins = np.minimum((claimed * BINS).astype(int), BINS - 1)
    return [
        Bin(
            scans=int(within.sum()),
            probability=float(claimed[within].mean()),
            accuracy=float(hits[within].mean()),
        )
        for within in (bins == each for each in np.unique(bins))
    ]
