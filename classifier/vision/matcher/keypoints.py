"""Find and describe a picture's keypoints."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels

Floats = NDArray[np.float32]
DIMENSIONS = 128


class Keypoints(NamedTuple):
    frames: Floats  # n × (x, y, log2 of the size, angle in radians)
    descriptors: Pixels  # n × DIMENSIONS


def find_keypoints(gray: Pixels, count: int) -> Keypoints:
    sift = cv2.SIFT.create(count, contrastThreshold=0.02)
    found, histograms = sift.detectAndCompute(gray, None) if min(gray.shape) > 8 else ((), None)
    if histograms is None:
        return Keypoints(np.empty((0, 4), np.float32), np.empty((0, DIMENSIONS), np.uint8))
    frames = np.array([(*point.pt, point.size, point.angle) for point in found], np.float32)
    frames[:, 2], frames[:, 3] = np.log2(frames[:, 2]), np.radians(frames[:, 3])
    roots = np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1))
    return Keypoints(frames, np.minimum(roots * 512, 255).astype(np.uint8))
