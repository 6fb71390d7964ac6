"""Turn scores into probabilities, and fit that to checked labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
# The candidates' (design, score), and the checked design or None when it is not in the catalog.
Case = tuple[Sequence[tuple[int, float]], int | None]

# How far a refit is expected to move the midpoint and the logarithms of the two slopes.
PRIOR_SPREAD = np.array([0.03, 0.3, 0.3])
# Checked labels hold mistakes too, and one of them must not outweigh a hundred good ones.
LABEL_NOISE = 0.002


@dataclass(frozen=True)
class Calibration:
    """The best score says whether any candidate is right; the gaps say which.

    At a best score of `midpoint` the odds are even, and their logarithm grows by `slope` per unit
    of score. Candidates share that probability by a softmax of `sharpness` times their scores.
    """

    midpoint: float
    slope: float
    sharpness: float

    def probabilities(self, scores: Sequence[float]) -> list[float]:
        if not scores:
            return []
        return [float(share) for share in self._table(np.array([scores], float))[0, :-1]]

    def _table(self, scores: Numbers) -> Numbers:
        """A row per case, with a last column for "none of the candidates"."""
        best = scores.max(axis=1, keepdims=True)
        listed = (1 + np.tanh(self.slope * (best - self.midpoint) / 2)) / 2
        shares = np.exp(self.sharpness * (scores - best))
        return np.hstack([listed * shares / shares.sum(axis=1, keepdims=True), 1 - listed])

    def to_json(self) -> dict[str, float]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Calibration":
        return cls(float(data["midpoint"]), float(data["slope"]), float(data["sharpness"]))


DEFAULT_CALIBRATION = Calibration(midpoint=0.28, slope=45.0, sharpness=55.0)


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
    border_freedom = rarer_kind / (rarer_kind + 5)
    spread = PRIOR_SPREAD * [border_freedom, border_freedom, 1]

    def moved(steps: Numbers) -> Calibration:
        midpoint, slope, sharpness = astuple(DEFAULT_CALIBRATION)
        shift, steeper, sharper = (steps * spread).tolist()
        return Calibration(
            midpoint + shift, slope * math.exp(steeper), sharpness * math.exp(sharper)
        )

    def cost(steps: Numbers) -> float:
        likelihoods = moved(steps)._table(scores)[np.arange(len(cases)), answers]
        return float(steps @ steps / 2 - np.log(likelihoods + LABEL_NOISE).sum())

    return moved(minimize(cost, np.zeros(3), bounds=[(-10, 10)] * 3).x)
