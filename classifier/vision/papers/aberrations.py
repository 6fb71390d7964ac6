"""Spoil a reference and look at its keypoints, as in section 4.1 of Vilàs."""

import time
from typing import NamedTuple

import cv2
import numpy as np

from classifier.vision.papers.arrays import Array
from classifier.vision.papers.extractors import Extractor
from classifier.vision.specimens import FAULTS, Photo
from classifier.vision.specimens.drawing import scaled, to_grey
from idcurate.core.geometry import Pixels, Quad, whole

NO_FAULT = "none"
STRENGTHS = (0.5, 1.0, 2.0, 3.0)
PICTURED_STRENGTH = 1.0
CONDITIONS = [(NO_FAULT, 0.0), *((fault, each) for fault in FAULTS for each in STRENGTHS)]
MARGIN, BACKGROUND = 40, (70, 70, 70)
GRID = 8
DRAWN_SIDE, DOT = 420, (255, 0, 200)


class Look(NamedTuple):
    """`spread` is the share of a grid over the document that has keypoints."""

    points: Array
    seconds: float
    spread: float


def spoiled(reference: Pixels, fault: str, strength: float, seed: int) -> Photo:
    """On a plain ground, as on a scanner, so that it has edges and room to bend."""
    height, width = reference.shape[:2]
    pixels = cv2.copyMakeBorder(
        reference, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT, value=BACKGROUND
    )
    photo = Photo(np.asarray(pixels), (np.array(whole((width, height))) + MARGIN).tolist())
    return photo if fault == NO_FAULT else FAULTS[fault](photo, seed, strength=strength)


def look(extract: Extractor, photo: Photo) -> Look:
    gray = to_grey(photo.pixels)
    started = time.process_time()
    points = extract(gray).points
    return Look(points, time.process_time() - started, _spread(points, photo.quad))


def drawn(photo: Photo, points: Array) -> Pixels:
    small = scaled(photo.pixels, DRAWN_SIDE)
    for x, y in np.round(points * small.shape[1] / photo.pixels.shape[1]).astype(int).tolist():
        cv2.circle(small, (x, y), 1, DOT, cv2.FILLED)
    return small


def _spread(points: Array, quad: Quad) -> float:
    if not len(points):
        return 0.0
    corners, grid = (np.array(each, np.float32) for each in (quad, whole((GRID, GRID))))
    cells = cv2.perspectiveTransform(points[None], cv2.getPerspectiveTransform(corners, grid))[0]
    return float(np.mean(np.histogram2d(cells[:, 0], cells[:, 1], GRID, [(0, GRID)] * 2)[0] > 0))
