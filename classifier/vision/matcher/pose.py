"""Where a flat document lies in a picture: a homography that may also bend a little."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifier.vision.matcher.reference import REFERENCE_SIDE
from idcurate.core.geometry import whole

Points = NDArray[np.float64]
Size = tuple[int, int]

# What bending and perspective cost in a fit, so that a few points give a nearly affine pose.
TERMS = 8
BENDING = np.diag([0, 0, 0, 0.02, 0.02, 0.02, 0.01, 0.01] * 2 + [0, 0])
TILTING = np.diag([1e-9] * 2 * TERMS + [4e-4, 4e-4])
SHORTEST_SIDE = 40  # pixels of the picture
MOST_STRETCH = 2.5  # of one edge against another


@dataclass(frozen=True, eq=False)
class Pose:
    """Maps the pixels of a flat view of `size` to the picture's. Pixel edges are whole numbers."""

    size: Size
    numerator: Points  # for x and for y, the factors of 1, x, y, x², xy, y², xr² and yr²
    perspective: Points

    @classmethod
    def fit(
        cls,
        size: Size,
        flat: ArrayLike,
        seen: ArrayLike,
        tolerances: Sequence[float],
        weights: Points | None = None,
        stiffness: float = 1,
    ) -> "Pose":
        """Fit, then refit for each tolerance, in flat pixels, heeding less the points beyond it."""
        terms, target = _terms(size, flat), np.asarray(seen, float)
        centre, scale = target.mean(axis=0), _spread(target) / _spread(terms[:, 1:3])
        target = (target - centre) / scale
        # Multiplying out the denominator makes each point two linear equations.
        equations = np.zeros((len(target), 2, 2 * TERMS + 2))
        equations[:, 0, :TERMS] = equations[:, 1, TERMS:-2] = terms
        equations[:, :, -2:] = -target[:, :, None] * terms[:, None, 1:3]
        system, wanted = equations.reshape(target.size, -1), target.ravel()
        penalty = stiffness * BENDING + TILTING

        def solve(trust: Points) -> Points:
            weighted = system.T * np.repeat(trust, 2)
            return np.asarray(np.linalg.solve(weighted @ system + penalty, weighted @ wanted))

        prior = np.ones(len(target)) if weights is None else weights
        factors = solve(prior)
        for tolerance in tolerances:
            misses = ((system @ factors - wanted) * (REFERENCE_SIDE / tolerance)) ** 2
            factors = solve(prior / (1 + misses[::2] + misses[1::2]) ** 2)
        numerator = factors[:-2].reshape(2, TERMS).T * scale
        numerator[:3] += np.outer([1, *factors[-2:]], centre)
        return cls(size, numerator, factors[-2:])

    @classmethod
    def of_corners(cls, size: Size, corners: ArrayLike) -> "Pose":
        flat = _terms(size, whole(size))[:, 1:3].astype(np.float32)
        matrix = cv2.getPerspectiveTransform(flat, np.asarray(corners, np.float32))
        numerator = np.vstack([matrix[:2, [2, 0, 1]].T, np.zeros((TERMS - 3, 2))])
        return cls(size, numerator, np.asarray(matrix[2, :2], float))

    def place(self, flat: ArrayLike) -> Points:
        terms = _terms(self.size, flat)
        depth = np.maximum(1 + terms[:, 1:3] @ self.perspective, 0.05)
        return np.asarray(terms @ self.numerator / depth[:, None])

    @cached_property
    def corners(self) -> Points:
        return self.place(whole(self.size))

    @cached_property
    def step(self) -> float:
        """Pixels of the picture per flat pixel. It is 0 for a mirrored pose."""
        area = cv2.contourArea(self.corners.astype(np.float32), oriented=True)
        return float(np.sqrt(max(area, 0) / (self.size[0] * self.size[1])))

    @property
    def is_plausible(self) -> bool:
        """Whether a camera could see a document so."""
        edges = self.corners[[1, 2, 3, 0]] - self.corners
        stretch = np.hypot(*edges.T) / np.tile(self.size, 2)
        return bool(
            self.step * REFERENCE_SIDE > SHORTEST_SIDE
            and stretch.max() < MOST_STRETCH * min(stretch.min(), self.step)
            and cv2.isContourConvex(self.corners.astype(np.float32))
        )


def _spread(points: Points) -> float:
    return float(np.abs(points - points.mean(axis=0)).sum()) + 1e-6


def _terms(size: Size, flat: ArrayLike) -> Points:
    x, y = ((flat - np.array(size) / 2) / REFERENCE_SIDE).T
    xx, yy = x * x, y * y
    return np.array([np.ones(len(x)), x, y, xx, x * y, yy, x * (xx + yy), y * (xx + yy)]).T
