"""Find rows of evenly spaced marks, at any angle. A zone's lines are the longest of them."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from classifier.vision.mrz.cells import Floats
from idcurate.core.geometry import Pixels

WINDOW = 25  # pixels; wider than any stroke
SMALLEST_MARK, LARGEST_MARK, MOST_MARKS = 5, 60, 4000
NEIGHBOURS, SHORTEST_RUN = 4, 7
UNEVENNESS = 0.32  # of the pitch, between a mark's two gaps


def find_runs(gray: Pixels) -> list[Floats]:
    """The middles of each one's marks, in order from one end to the other. The longest first."""
    middles, sizes = _marks(gray)
    if len(middles) <= SHORTEST_RUN:
        return []
    near = KDTree(middles).query(middles, NEIGHBOURS + 1)[1][:, 1:]
    gaps = middles[near] - middles[:, None]
    lengths = np.linalg.norm(gaps, axis=2)
    fits = _alike(sizes[near], sizes[:, None], 1.6) & _alike(lengths, sizes[:, None], 1.9)
    unevenness = np.linalg.norm(gaps[:, :, None] + gaps[:, None], axis=3)
    is_between = (unevenness < UNEVENNESS * lengths[..., None]) & fits[..., None] & fits[:, None]
    # Nearest neighbours come first, so a mark joins its own line and not the column.
    inner = np.flatnonzero(is_between.any(axis=(1, 2)))
    pairs = np.divmod(is_between[inner].reshape(-1, NEIGHBOURS**2).argmax(axis=1), NEIGHBOURS)
    starts, ends = np.tile(inner, 2), np.concatenate([near[inner, side] for side in pairs])
    chosen = coo_array((np.ones(len(ends)), (starts, ends)), shape=(len(middles),) * 2).tocsr()
    groups = csgraph.connected_components(chosen.multiply(chosen.T), directed=False)[1]
    counts = np.bincount(groups)
    long = np.argsort(-counts, kind="stable")[: (counts >= SHORTEST_RUN).sum()]
    return [_in_order(middles[groups == group]) for group in long]


def _marks(gray: Pixels) -> tuple[Floats, Floats]:
    smooth = cv2.GaussianBlur(gray, (3, 3), 0.6)
    window = np.ones((WINDOW, WINDOW), np.uint8)
    darker = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, window)
    # Half as dark as the darkest nearby parts neighbours, and leaves faint patterns out.
    least = cv2.convertScaleAbs(cv2.dilate(darker, window[:15, :15]), alpha=0.5, beta=6)
    boxes = _boxes(cv2.compare(darker, least, cv2.CMP_GT))
    sizes = boxes[:, 2:4].max(axis=1)
    kept = np.flatnonzero((sizes >= SMALLEST_MARK) & (sizes <= LARGEST_MARK))
    kept = kept[np.argsort(-boxes[kept, 2:].prod(axis=1))[:MOST_MARKS]]
    middles = boxes[kept, :2] + boxes[kept, 2:4] / 2
    return middles.astype(np.float32), sizes[kept].astype(np.float32)


def _boxes(ink: cv2.typing.MatLike) -> NDArray[np.int64]:
    """Left, top, width and height. Outlines are several times as quick as labelling each pixel."""
    outlines = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    outer = (each for each in outlines if len(each) > 4 and cv2.contourArea(each, True) < 0)
    return np.array([cv2.boundingRect(each) for each in outer], np.int64).reshape(-1, 4)


def _alike(one: Floats, other: Floats, factor: float) -> NDArray[np.bool_]:
    return np.asarray((one < factor * other) & (other < factor * one))


def _in_order(middles: Floats) -> Floats:
    offsets = middles - middles.mean(axis=0)
    direction = offsets[np.linalg.norm(offsets, axis=1).argmax()]
    return np.asarray(middles[np.argsort(offsets @ direction)])
