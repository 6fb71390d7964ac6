"""Measure what makes a scan hard to read. All of it is measured on the document alone."""

from typing import NamedTuple

import cv2
import numpy as np

from classifier.vision.curation.shots import Floats, Shot, shrunk

MEASURED_AT, MARGIN = (240, 150), 8
BURNT_OUT = 246
SPOT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))


class Quality(NamedTuple):
    sharpness: float  # fine edges over coarse ones, in the worst direction: 1 for no edge at all
    glare: float  # the share that is burnt out
    brightness: float  # of its lightest parts, from 0 to 1
    outside: float  # the share that is out of the frame
    length: float  # of its long side, in the picture's pixels


def measure(shot: Shot) -> Quality:
    levels = shrunk(shot.view, MEASURED_AT)[MARGIN:-MARGIN, MARGIN:-MARGIN]
    darker, median, lighter = np.percentile(levels[::3, ::3], [25, 50, 99])
    return Quality(
        sharpness=_sharpness(shot),
        glare=_glare(levels) if darker < BURNT_OUT - 20 and median < BURNT_OUT else 0.0,
        brightness=float(lighter) / 255,
        outside=1 - float(shot.in_frame.mean()),
        length=shot.length,
    )


def _sharpness(shot: Shot) -> float:
    inner = np.s_[16:-16, 16:-16]
    shown = shot.in_frame[inner].astype(np.float32)

    def slopes(sigma: float) -> Floats:
        smooth = cv2.GaussianBlur(shot.view[inner].astype(np.float32), (0, 0), sigma)
        across, down = (cv2.Scharr(smooth, -1, *order) * shown for order in [(1, 0), (0, 1)])
        slope = np.stack([across.ravel(), down.ravel()])
        return np.asarray(slope @ slope.T + np.eye(2), np.float32)

    ratios = np.linalg.eigvals(np.linalg.solve(slopes(1.6), slopes(0.6))).real
    return float(np.sqrt(max(ratios.min(), 1)))


def _glare(levels: Floats) -> float:
    """A reflection fades out into the print around it, which a white field does not."""
    spots = cv2.morphologyEx((levels >= BURNT_OUT).astype(np.uint8), cv2.MORPH_OPEN, SPOT)
    if not spots.any():
        return 0.0
    around = levels[cv2.dilate(spots, SPOT) > spots]
    return float(spots.mean()) if np.percentile(around, 10) > BURNT_OUT - 25 else 0.0
