"""Four corners: their order, their overlap, and the perspective that maps them onto others."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from idcurate.core.geometry import Quad, quad_size, whole

Numbers = NDArray[np.float64]

UNIT_SQUARE = np.array(whole((1, 1)), np.float32)


def homography(source: ArrayLike, target: ArrayLike) -> Numbers:
    before, after = (np.array(corners, np.float32) for corners in (source, target))
    return np.asarray(cv2.getPerspectiveTransform(before, after), np.float64)


def mapped(points: ArrayLike, source: ArrayLike, target: ArrayLike) -> NDArray[np.float32]:
    """Where the points go when the corners `source` are laid onto `target`."""
    moved = cv2.perspectiveTransform(np.array([points], np.float32), homography(source, target))
    return np.asarray(moved[0], np.float32)


def lying(quad: Quad, stretch: float = 1) -> Quad:
    """Starting at a long edge. The first edge counts as `stretch` times its length."""
    width, height = quad_size(quad)
    return quad if width * stretch >= height else [*quad[1:], quad[0]]


def in_order(corners: Numbers) -> Numbers:
    """Clockwise, from the start of the upper long edge."""
    if cv2.contourArea(corners.astype(np.float32), oriented=True) < 0:
        corners = corners[::-1]
    lengths = side_lengths(corners)
    first = int(lengths[1::2].sum() > lengths[::2].sum())
    runs_rightwards = corners[first + 1, 0] > corners[first, 0]
    return np.roll(corners, -(first if runs_rightwards else first + 2), axis=0)


def side_lengths(corners: Numbers) -> Numbers:
    return np.asarray(np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1))


def overlap(one: ArrayLike, other: ArrayLike) -> float:
    """The share of the smaller of two convex shapes that lies in both."""
    first, second = (np.asarray(corners, np.float32) for corners in (one, other))
    shared, _ = cv2.intersectConvexConvex(first, second)
    return shared / max(min(cv2.contourArea(first), cv2.contourArea(second)), 1)
