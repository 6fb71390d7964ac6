"""Decide whether two scans are one photo, two photos of one document, or neither.

Two holders of a design agree nearly everywhere, so no average can tell them from a copy. What
counts here is the worst place.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.curation.shots import (
    LEAST_PERSONAL,
    VIEW,
    Floats,
    Shot,
    detail,
    shrunk,
    texture,
    warped,
)
from idcurate.core.geometry import Pixels

DUPLICATE, SAME_DOCUMENT = "duplicate", "same_document"

PHOTO_SIDE = 480
# The most that a copy differs anywhere, as a share of the contrast there.
COPY_ERROR = 0.7
LEAST_CONTRAST = 4  # grey levels; blank pictures are all alike, and no copies of each other
# Shares of the document: that both show print on, and of that, where the print differs.
LEAST_SHARED, MOST_DIFFERING, NONE_DIFFERING = 0.1, 0.045, 0.001
SAME_HOLDER = 0.8  # the correlation of portrait and machine-readable zone
SAME_LIGHT = 2.0  # grey levels
UPSIDE_DOWN = np.array([[-1, 0, VIEW[0] - 1], [0, -1, VIEW[1] - 1], [0, 0, 1]], np.float32)
ANCHORS = np.mgrid[24 : VIEW[0] - 12 : 32, 24 : VIEW[1] - 12 : 29].reshape(2, -1).T.astype("f4")


def relation(one: Shot, other: Shot) -> str | None:
    if copy_error(one, other) < COPY_ERROR:
        return DUPLICATE
    flattening = _aligned(one, other)
    if flattening is None:
        return None
    shown = one.in_frame & (cv2.warpPerspective(np.ones_like(other.gray), flattening, VIEW) > 0)
    # Beside the edge of a picture, its print is mixed with whatever lies beyond.
    shown = cv2.erode(shown.astype(np.uint8), np.ones((21, 21))) > 0
    view = warped(other.gray, flattening, VIEW)
    differing = differing_share(one.view, view, shown)
    if differing < NONE_DIFFERING and light_error(one, other, flattening) < SAME_LIGHT:
        return DUPLICATE
    if differing < MOST_DIFFERING and holder_likeness(one, view, shown) > SAME_HOLDER:
        return SAME_DOCUMENT
    return None


def copy_error(one: Shot, other: Shot) -> float:
    """The worst difference between the whole pictures, at the quarter turn that suits best."""
    small, large = sorted((one.gray, other.gray), key=np.size)
    scale = min(1, PHOTO_SIDE / max(small.shape))
    width, height = (max(1, round(side * scale)) for side in small.shape[::-1])
    first = np.asarray(cv2.GaussianBlur(shrunk(small, (width, height)), (0, 0), 1), np.float32)
    turned = [
        shrunk(each, (width, height))
        for each in (large, np.rot90(large))
        if abs(np.log(np.divide(*each.shape) * width / height)) < 0.03
    ]
    turned += [np.rot90(each, 2).copy() for each in turned]
    if not turned or first.std() < LEAST_CONTRAST:
        return np.inf
    best = max(turned, key=lambda levels: float(np.vdot(levels, first)))
    second = _matched(np.asarray(cv2.GaussianBlur(best, (0, 0), 1), np.float32), first)
    error, power, level = (cv2.blur(x, (9, 9)) for x in ((first - second) ** 2, first**2, first))
    contrast = np.maximum(power - level * level, 0) + (0.25 * first.std()) ** 2
    return float(np.sqrt((error / contrast).max()))


def differing_share(one: Pixels, other: Pixels, shown: NDArray[np.bool_]) -> float:
    """Of the places where both aligned views have bold print. Glare and blur hide, not differ."""
    first, second = (detail(view.astype(np.float32), 1, 7) for view in (one, other))
    shared, *energies = (cv2.blur(x, (11, 9)) for x in (first * second, first**2, second**2))
    inner = np.s_[12:-12, 12:-12]
    printed = shown.copy()
    for energy in energies:
        printed &= energy > max(0.35 * energy[inner].mean(), 0.3)
    differs = shared < 0.6 * np.sqrt(np.abs(energies[0] * energies[1]))
    if printed[inner].mean() < LEAST_SHARED:
        return 1.0
    return float(differs[inner][printed[inner]].mean())


def light_error(one: Shot, other: Shot, flattening: Floats) -> float:
    """How far light and surroundings differ, if one could be the other tilted or cut out."""
    onto_one = np.linalg.inv(one.flattening) @ flattening
    middles = [np.array(shot.gray.shape[::-1], np.float32) / 2 for shot in (one, other)]
    moved = cv2.perspectiveTransform(middles[1][None, None], onto_one)[0, 0]
    is_tilted = np.linalg.norm(moved - middles[0]) < 0.005 * max(one.gray.shape)
    if not (is_tilted or _is_cropped(one) or _is_cropped(other)):
        return np.inf
    size, grid = (one.gray.shape[1], one.gray.shape[0]), (32, 32)
    cover = cv2.warpPerspective(np.full_like(other.gray, 255), onto_one, size)
    # The corners of a tilted copy are filled in, or cut off.
    both = cv2.erode(shrunk(np.asarray(cover), grid), np.ones((3, 3)), borderValue=(0,)) > 254
    if both.sum() < 8:
        return np.inf
    first, second = (shrunk(x, grid)[both] for x in (one.gray, warped(other.gray, onto_one, size)))
    return float(np.sqrt(np.mean((first - second) ** 2)))


def holder_likeness(one: Shot, view: Pixels, shown: NDArray[np.bool_]) -> float:
    """0 without a portrait or a machine-readable zone: all holders have the same passport cover."""
    personal = one.personal & shown
    if personal.mean() < LEAST_PERSONAL:
        return 0.0
    first, second = (detail(x.astype(np.float32), 1.5, 15)[personal] for x in (one.view, view))
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))


def _is_cropped(shot: Shot) -> bool:
    return cv2.contourArea(np.array(shot.quad, np.float32)) > 0.9 * np.prod(shot.size).item()


def _matched(levels: Floats, wanted: Floats) -> Floats:
    return np.asarray(
        (levels - levels.mean()) * wanted.std() / (levels.std() + 1e-6) + wanted.mean()
    )


def _aligned(one: Shot, other: Shot) -> Floats | None:
    """The homography from the other's picture to one's view, or None where they are unlike."""
    first, second = (texture(shot.view, (80, 50)) for shot in (one, other))
    flattening = other.flattening
    if np.vdot(first, second[::-1, ::-1]) > np.vdot(first, second):
        flattening = UPSIDE_DOWN @ flattening
    start, end = (
        cv2.convertScaleAbs(texture(view, VIEW), None, 40, 128)
        for view in (one.view, warped(other.gray, flattening, VIEW))
    )
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        start, end, ANCHORS, ANCHORS.copy(), winSize=(21, 21), maxLevel=2
    )
    found = status.ravel() > 0
    if found.sum() < 12:
        return None
    fit, agree = cv2.findHomography(moved[found], ANCHORS[found], cv2.USAC_DEFAULT, 1.5)
    return None if fit is None or agree.sum() < 12 else np.asarray(fit @ flattening, np.float32)
