"""Where two aligned pictures of look-alike designs differ, portrait and MRZ aside."""

import cv2
import numpy as np

from classifier.vision.matcher.personal import design_mask
from idcurate.core.geometry import Pixels

# In pixels, for pictures about 400 wide.
ALIGNMENT_SLACK, JOINED_WITHIN, SMALLEST_AREA = 5, 13, 40
VISIBLE_LEVELS = 22
MOST_REGIONS = 12

Region = tuple[float, float, float, float]


def differing_regions(one: Pixels, other: Pixels) -> list[Region]:
    """(left, top, right, bottom) as shares of the size, largest first. Both are RGB of one size."""
    first, second = (
        cv2.GaussianBlur(cv2.cvtColor(each, cv2.COLOR_RGB2LAB), (0, 0), 1).astype(np.float32)
        for each in (one, other)
    )
    second += np.median(first - second, axis=(0, 1))  # another scanner's tint is no difference
    slack = np.ones((ALIGNMENT_SLACK, ALIGNMENT_SLACK), np.uint8)
    beyond = [
        np.maximum(a - cv2.dilate(b, slack), cv2.erode(b, slack) - a)
        for a, b in [(first, second), (second, first)]
    ]
    visible = (np.max(beyond, axis=(0, 3)) > VISIBLE_LEVELS).astype(np.uint8)
    visible &= design_mask(np.asarray(cv2.cvtColor(other, cv2.COLOR_RGB2GRAY)))
    inner = np.pad(visible[4:-4, 4:-4], 4)  # margins and rounded corners differ by scan
    joined = cv2.morphologyEx(inner, cv2.MORPH_CLOSE, np.ones((JOINED_WITHIN, JOINED_WITHIN)))
    boxes = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    height, width = visible.shape
    return [
        (
            max(0, left - 3) / width,
            max(0, top - 3) / height,
            min(width, left + wide + 3) / width,
            min(height, top + high + 3) / height,
        )
        for left, top, wide, high, area in sorted(boxes, key=lambda box: -box[4])[:MOST_REGIONS]
        if area >= SMALLEST_AREA
    ]
