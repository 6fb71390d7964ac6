"""Match a picture with one reference, as in appendix D of Vilàs."""

from typing import NamedTuple

import cv2
import faiss
import numpy as np

from classifier.vision.papers.arrays import Array
from classifier.vision.papers.extractors import EXTRACTORS, Features
from idcurate.core.geometry import Pixels, whole

# Noise makes keypoints by the ten thousand, and matching takes their number squared.
MOST_KEYPOINTS = 3000
RANSAC_PIXELS = 4.0


class Rule(NamedTuple):
    ratio: float
    must_exceed: int


class Fit(NamedTuple):
    """The share of matches that are inliers, and the homography from reference to picture."""

    share: float
    homography: Array | None


NO_FIT = Fit(0.0, None)


def rule_of(extractor: str) -> Rule:
    return Rule(0.9, 20) if extractor == "orb" else Rule(0.7, 40)


def features(extractor: str, gray: Pixels) -> Features:
    return Features(*(part[:MOST_KEYPOINTS] for part in EXTRACTORS[extractor](gray)))


def match(reference: Features, picture: Features, rule: Rule) -> Fit:
    if len(reference.points) <= rule.must_exceed or len(picture.points) < 2:
        return NO_FIT
    distances, nearest = _two_nearest(reference.descriptors, picture.descriptors)
    kept = distances[:, 0] < rule.ratio * distances[:, 1]
    if kept.sum() <= rule.must_exceed:
        return NO_FIT
    # From picture to reference, so that the tolerance is in the reference's pixels.
    back, inliers = cv2.findHomography(
        picture.points[nearest[kept, 0]], reference.points[kept], cv2.RANSAC, RANSAC_PIXELS
    )
    return NO_FIT if back is None else Fit(float(inliers.mean()), np.linalg.pinv(back))


def outline(fit: Fit, size: tuple[int, int]) -> Array | None:
    """The corners of a reference of this size in the picture, unless folded or mirrored."""
    if fit.homography is None:
        return None
    corners = cv2.perspectiveTransform(np.array([whole(size)], np.float32), fit.homography)[0]
    is_seen = cv2.isContourConvex(corners) and cv2.contourArea(corners, oriented=True) > 100
    return corners if is_seen else None


def _two_nearest(wanted: Array, among: Array) -> tuple[Array, Array]:
    """Exact, like OpenCV's brute-force matcher, and several times as fast."""
    if wanted.dtype == np.uint8:
        distances, nearest = faiss.knn_hamming(_padded(wanted), _padded(among), 2)
        return distances, nearest
    squares, nearest = faiss.knn(wanted.astype(np.float32), among.astype(np.float32), 2)
    return np.sqrt(squares), nearest


def _padded(bits: Array) -> Array:
    return np.pad(bits, [(0, 0), (0, -bits.shape[1] % 32)])  # FAISS is quick on 32 and 64 bytes
