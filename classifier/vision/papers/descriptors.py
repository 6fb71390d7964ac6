"""What the methods that learn see of a picture."""

from functools import lru_cache

import cv2
import numpy as np

from classifier.vision.papers.arrays import Floats, unit
from classifier.vision.specimens.drawing import resized, scaled, to_grey
from idcurate.core.geometry import Decodable, Pixels

SIFT_WIDTH = 128
DETECTED_SIDE, MOST_DETECTED = 720, 1500
DENSE_SIDES, DENSE_STEP = (560, 400, 280), 12
# OpenCV makes a patch six times as wide as its keypoint, so neighbours overlap by half.
DENSE_SIZE = 4
HOG_SIZE, PIXELS_SIZE = (128, 80), (48, 30)
NO_DESCRIPTORS = np.empty((0, SIFT_WIDTH), np.uint8)


def detected_sift(picture: Decodable) -> Pixels:
    """A row for each of the strongest keypoints."""
    found = cv2.SIFT.create(MOST_DETECTED).detectAndCompute(picture.gray(DETECTED_SIDE), None)[1]
    return NO_DESCRIPTORS if found is None else found[:MOST_DETECTED].astype(np.uint8)


def dense_sift(picture: Decodable) -> Pixels:
    """A row for each upright patch of a grid at three scales, but for wholly plain ones."""
    gray, parts = picture.gray(DENSE_SIDES[0]), [NO_DESCRIPTORS]
    for side in DENSE_SIDES:
        level = scaled(gray, side) if min(gray.shape) > DENSE_STEP else gray
        if grid := _grid(*level.shape):
            parts.append(cv2.SIFT.create().compute(level, grid)[1].astype(np.uint8))
    rows = np.vstack(parts)
    return np.asarray(rows[rows.any(axis=1)])


def hog(crop: Pixels) -> Floats:
    """One row, the same whichever way up the straightened document is."""
    from skimage import feature

    gray = to_grey(resized(crop, HOG_SIZE))
    both = [feature.hog(view, cells_per_block=(2, 2)) for view in (gray, gray[::-1, ::-1])]
    return unit(np.sum(both, axis=0, keepdims=True))


def plain_pixels(crop: Pixels) -> Floats:
    """A row for each way up, without the light's colour and strength."""
    small = resized(crop, PIXELS_SIZE).astype(np.float32)
    small -= small.mean(axis=(0, 1))
    return unit(np.stack([small.ravel(), small[::-1, ::-1].ravel()]))


@lru_cache(maxsize=12)
def _grid(height: int, width: int) -> list[cv2.KeyPoint]:
    return [
        cv2.KeyPoint(x, y, DENSE_SIZE, 0)
        for y in range(DENSE_STEP, height - DENSE_STEP + 1, DENSE_STEP)
        for x in range(DENSE_STEP, width - DENSE_STEP + 1, DENSE_STEP)
    ]
