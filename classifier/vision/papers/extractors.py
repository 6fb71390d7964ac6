"""The keypoint extractors that Vilàs compares, with OpenCV's default settings."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from classifier.vision.papers.arrays import Array, Floats
from idcurate.core.geometry import Pixels

BRIEF_POINTS = 500
# Some extractors fail on a sliver.
SMALLEST_SIDE = 32


class Features(NamedTuple):
    """Rows of x and y, strongest first, and a descriptor each: bits as uint8, else floats."""

    points: Floats
    descriptors: Array


Extractor = Callable[[Pixels], Features]


def _from_opencv(name: str, kind: type) -> Extractor:
    @cache
    def detector() -> Any:
        return getattr(cv2, name).create()  # BRISK's tables take longer than a picture does

    def extract(gray: Pixels) -> Features:
        found, descriptors = (
            detector().detectAndCompute(gray, None)
            if min(gray.shape) >= SMALLEST_SIDE
            else ((), None)
        )
        if descriptors is None or not found:
            return Features(_places(()), np.empty((0, detector().descriptorSize()), kind))
        order = np.argsort([-each.response for each in found], kind="stable")
        return Features(_places(found)[order], descriptors[order].astype(kind))

    return extract


def _brief(gray: Pixels) -> Features:
    """OpenCV's wheel lacks BRIEF and the STAR detector, so this describes Shi-Tomasi corners."""
    from skimage.feature import BRIEF

    points = _places(cv2.GFTTDetector.create(BRIEF_POINTS, minDistance=4).detect(gray))
    if not len(points) or min(gray.shape) < SMALLEST_SIDE:
        return Features(points[:0], np.empty((0, 32), np.uint8))
    brief = BRIEF(sigma=2)
    brief.extract(gray, points[:, ::-1].astype(np.int64))
    return Features(points[brief.mask], np.packbits(brief.descriptors, axis=1))


def _places(found: Sequence[cv2.KeyPoint]) -> Floats:
    return np.array([each.pt for each in found], np.float32).reshape(-1, 2)


EXTRACTORS: dict[str, Extractor] = {
    "akaze": _from_opencv("AKAZE", np.uint8),
    "brisk": _from_opencv("BRISK", np.uint8),
    "orb": _from_opencv("ORB", np.uint8),
    "sift": _from_opencv("SIFT", np.float16),
    "kaze": _from_opencv("KAZE", np.float16),
    "brief": _brief,
}
