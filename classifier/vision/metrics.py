"""How good answers are. Classes are positive integers, such as design ids; shares run from 0 to 1.

`truth` and `predicted` have an entry per picture, and must not be empty. Importing this loads
SciPy's statistics, which is slow.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

# The prediction for a picture that a method gave no class. It is always wrong.
UNKNOWN = 0
CONFIDENCE = 0.95
RESAMPLES = 400

Classes = Sequence[int] | NDArray[np.int64]
Weights = NDArray[np.float64]
Interval = tuple[float, float]
# A measure as a function of how often each picture counts.
Weighted = Callable[[Weights], float]


def accuracy(truth: Classes, predicted: Classes) -> float:
    return weighted_accuracy(truth, predicted)(np.ones(len(truth)))


def class_accuracy(truth: Classes, predicted: Classes) -> float:
    """The mean over the classes in `truth`, so that a rare one weighs as much as a common one."""
    return weighted_class_accuracy(truth, predicted)(np.ones(len(truth)))


def confusion(truth: Classes, predicted: Classes) -> Counter[tuple[int, int]]:
    """Pictures per (true, predicted) pair that occurs: a full matrix grows as classes squared."""
    return Counter(zip(map(int, truth), map(int, predicted), strict=True))


def mean_average_precision(truth: Classes, scores: Sequence[Mapping[int, float]]) -> float:
    """The mean, over the classes in `truth`, of how well each one's scores rank the pictures.

    Each picture has a score for some classes, higher being likelier. A class that it lacks
    ranks it last.
    """
    return weighted_map(truth, scores)(np.ones(len(truth)))


def weighted_accuracy(truth: Classes, predicted: Classes) -> Weighted:
    right = np.equal(truth, predicted)
    return lambda weights: float(np.average(right, weights=weights))


def weighted_class_accuracy(truth: Classes, predicted: Classes) -> Weighted:
    right, rows = np.equal(truth, predicted), np.unique(truth, return_inverse=True)[1]
    return lambda weights: _mean_ratio(np.bincount(rows, weights * right), rows, weights)


def weighted_map(truth: Classes, scores: Sequence[Mapping[int, float]]) -> Weighted:
    """Equal to scikit-learn's average precision, but sorted once for all the resamples."""
    classes, rows = np.unique(truth, return_inverse=True)
    row_of = {each: row for row, each in enumerate(classes.tolist())}
    listed = sorted(
        (row_of[each], -score, picture)
        for picture, own in enumerate(scores)
        for each, score in own.items()
        if each in row_of
    )
    table = np.array(listed, np.float64).reshape(-1, 3)
    ranked, pictures = table[:, 0].astype(int), table[:, 2].astype(int)
    is_hit = rows[pictures] == ranked
    ties = np.unique(table[:, :2], axis=0, return_inverse=True)[1]
    # A hit's precision counts from its class's first entry to the last one of its own score.
    starts = np.searchsorted(ranked, ranked[is_hit])
    ends = np.searchsorted(ties, ties[is_hit], side="right")
    hit_pictures = pictures[is_hit]
    is_unlisted = ~np.isin(np.arange(len(rows)), hit_pictures)

    def measure(weights: Weights) -> float:
        seen = np.concatenate([[0], np.cumsum(weights[pictures])])
        found = np.concatenate([[0], np.cumsum(weights[pictures] * is_hit)])
        precision = is_unlisted * np.bincount(rows, weights)[rows] / weights.sum()
        precision[hit_pictures] = (found[ends] - found[starts]) / np.maximum(
            seen[ends] - seen[starts], 1e-12
        )
        return _mean_ratio(np.bincount(rows, weights * precision), rows, weights)

    return measure


def share_interval(right: int, total: int) -> Interval:
    """Wilson's 95% interval for a share of independent pictures."""
    low, high = stats.binomtest(right, total).proportion_ci(CONFIDENCE, method="wilson")
    return float(low), float(high)


def grouped_interval(measure: Weighted, groups: Classes, seed: int = 0) -> Interval:
    """A 95% interval from resampling whole groups, such as the scans of one document.

    Resampling sees no doubt where all answers are right, so the interval is at least Wilson's
    for as many pictures as there are groups.
    """
    members = np.unique(groups, return_inverse=True)[1]
    count, value = int(members.max()) + 1, measure(np.ones(len(members)))
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    resampled = [measure(draw[members].astype(np.float64)) for draw in draws]
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    least = share_interval(round(value * count), count)
    return min(float(low), least[0], value), max(float(high), least[1], value)


def _mean_ratio(per_class: NDArray[Any], rows: NDArray[np.intp], weights: Weights) -> float:
    sizes = np.bincount(rows, weights)
    return float(np.mean(per_class[sizes > 0] / sizes[sizes > 0]))
