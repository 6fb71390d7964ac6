"""Turn scores into probabilities, and fit that to checked labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.lookalikes import VISIBLE
from classifier.vision.matcher.reference import FEATURES_VERSION

Numbers = NDArray[np.float64]
# The candidates' (design, score), and the checked design or None when it is not in the catalog.
Case = tuple[Sequence[tuple[int, float]], int | None]

# Of a stored fit. Change the number with the formula.
FIT_VERSION = f"{FEATURES_VERSION} 2"
CHANCE_SCORE = 0.02  # what any reference reaches on any print
TWIN_GAP = 0.75 * VISIBLE  # scores this close are of twins, even after a hint has ordered them
TWIN_SHARPNESS = 50  # at most, so that no refit lets a hint make one of them certain
# How far a refit is expected to move the logarithm of each of a calibration's numbers.
PRIOR_SPREAD = 0.3
# Checked labels hold mistakes too, and one of them must not outweigh a hundred good ones.
LABEL_NOISE = 0.002


@dataclass(frozen=True)
class Calibration:
    """The best score and its rival's say whether any candidate is right; the gaps say which.

    At a best score of `midpoint` the odds are even, and they grow with the score to the power of
    `slope`. Where two versions fit nearly as well, the picture often shows a third that is not in
    the catalog, so a rival as good as the best takes `rivalry` off the odds' logarithm. Candidates
    share the probability by a softmax of `sharpness` times their scores.
    """

    midpoint: float
    slope: float
    rivalry: float
    sharpness: float

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        if not scores:
            return []
        return [float(share) for share in self._table(np.array([scores], float))[0, :-1]]

    def _table(self, scores: Numbers) -> Numbers:
        """A row per case, with a last column for "none of the candidates"."""
        best = scores.max(axis=1, keepdims=True)
        is_twin = scores >= best - TWIN_GAP
        rival = np.where(is_twin, 0, scores).max(axis=1, keepdims=True, initial=0)
        level = best + CHANCE_SCORE
        log_odds = self.slope * np.log(level / (self.midpoint + CHANCE_SCORE))
        listed = (1 + np.tanh((log_odds - self.rivalry * rival / level) / 2)) / 2
        sharpness = np.where(is_twin, min(self.sharpness, TWIN_SHARPNESS), self.sharpness)
        shares = np.exp(sharpness * (scores - best))
        return np.hstack([listed * shares / shares.sum(axis=1, keepdims=True), 1 - listed])

    def to_json(self) -> dict[str, float]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Calibration":
        return cls(**data)


DEFAULT_CALIBRATION = Calibration(midpoint=0.123, slope=2.9, rivalry=2.2, sharpness=90.0)


def refit(cases: Sequence[Case]) -> Calibration:
    """The most probable calibration given the cases, with the default as the prior."""
    cases = [case for case in cases if case[0]]
    if not cases:
        return DEFAULT_CALIBRATION
    from scipy.optimize import minimize  # slow to import

    scores = np.full((len(cases), max(len(listed) for listed, _ in cases)), -math.inf)
    answers = np.full(len(cases), -1)
    for row, (listed, checked) in enumerate(cases):
        for column, (design, score) in enumerate(listed):
            scores[row, column] = score
            if design == checked:
                answers[row] = column
    # Cases that are all listed, or all unlisted, cannot say where the border between them lies.
    rarer_kind = min((answers < 0).sum(), (answers >= 0).sum())
    spread = PRIOR_SPREAD * np.array([rarer_kind / (rarer_kind + 5), 1, 1, 1])

    def moved(steps: Numbers) -> Calibration:
        return Calibration(*(np.exp(steps * spread) * astuple(DEFAULT_CALIBRATION)).tolist())

    def cost(steps: Numbers) -> float:
        likelihoods = moved(steps)._table(scores)[np.arange(len(cases)), answers]
        return float(steps @ steps / 2 - np.log(likelihoods + LABEL_NOISE).sum())

    return moved(minimize(cost, np.zeros(4), bounds=[(-10, 10)] * 4).x)
