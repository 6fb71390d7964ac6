"""Find documents by their edges alone, for designs that are not in the catalog."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Decodable, Pixels, Quad

Corners = NDArray[np.float32]

SIDE = 440
SMALLEST_SHARE = 0.02
ASPECTS = (1.15, 2.1)
SUPPORT = 0.6
SAMPLES = np.linspace(0.08, 0.92, 24, dtype=np.float32)
REACH = np.arange(-4, 5, dtype=np.float32)


def find_outline(picture: Decodable) -> Quad | None:
    """The likeliest document. Its top is taken to be the upper of its long edges."""
    outlines = find_outlines(picture.gray(SIDE), picture.size)
    return outlines[0] if outlines else None


def find_outlines(gray: Pixels, size: tuple[int, int]) -> list[Quad]:
    """Four-sided shapes that do not overlap, best first, scaled to a picture of `size`."""
    if min(gray.shape) < 32:
        return []
    smooth = cv2.GaussianBlur(gray, (3, 3), 0)
    levels = smooth.astype(np.float32)
    rated = []
    tried: list[Corners] = []
    for rough in _shapes(smooth):
        if any(np.abs(rough - other).max() < 3 for other in tried):
            continue
        tried.append(rough)
        corners, support = _snap(levels, rough)
        if support >= SUPPORT:
            rated.append((support**3.0 * cv2.contourArea(corners), corners))
    kept: list[Corners] = []
    for _, corners in sorted(rated, key=lambda pair: -pair[0]):
        if all(overlap(corners, other) < 0.2 for other in kept):
            kept.append(corners)
    return [((corners + 0.5) * size / gray.shape[::-1]).tolist() for corners in kept]


def overlap(one, other) -> float:
    """The share of the smaller of two convex shapes that lies in both."""
    shapes = [np.asarray(corners, np.float32) for corners in (one, other)]
    shared, _ = cv2.intersectConvexConvex(*shapes)
    return shared / max(min(map(cv2.contourArea, shapes)), 1)


def _shapes(gray: Pixels) -> Iterator[Corners]:
    for mask in _masks(gray):
        contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        for contour in contours:
            if len(contour) < 4 or not SMALLEST_SHARE < cv2.contourArea(contour) / gray.size < 0.95:
                continue
            hull = cv2.convexHull(contour)
            if len(hull) < 4:
                continue
            corners = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
            if len(corners) != 4 or cv2.contourArea(hull) < 0.85 * cv2.contourArea(corners):
                continue
            edges = np.roll(corners, -1, axis=0) - corners
            lengths = np.linalg.norm(edges, axis=1)
            short, long = sorted([lengths[::2].sum(), lengths[1::2].sum()])
            if ASPECTS[0] < long / short < ASPECTS[1] and lengths.min() > 0.35 * short:
                is_long = lengths + np.roll(lengths, 2) > (short + long) / 2
                yield np.roll(corners, -np.where(is_long, edges[:, 0], -np.inf).argmax(), axis=0)


def _masks(gray: Pixels) -> Iterator[Pixels]:
    """Ways to part a document from its background: by closed edges, and by brightness."""
    small, large = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)
    yield cv2.morphologyEx(cv2.Canny(gray, 10, 30), cv2.MORPH_CLOSE, small)
    unprinted = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, small)
    yield cv2.morphologyEx(
        (cv2.Canny(unprinted, 25, 75) == 0).astype(np.uint8), cv2.MORPH_OPEN, small
    )
    unprinted = cv2.morphologyEx(unprinted, cv2.MORPH_OPEN, large)
    low, high = np.percentile(unprinted[::4, ::4], (2, 98))
    for level in np.linspace(low, high, 8)[1:-1]:
        yield (unprinted > int(level)).view(np.uint8)


def _snap(levels, corners: Corners) -> tuple[Corners, float]:
    """Move each side onto the straight edge near it, and say how much of them is on an edge."""
    edges = np.roll(corners, -1, axis=0) - corners
    normals = edges[:, ::-1] * np.float32([1, -1]) / np.linalg.norm(edges, axis=1, keepdims=True)
    along = corners[:, None] + edges[:, None] * SAMPLES[:, None]
    across = along[:, :, None] + normals[:, None, None] * REACH[:, None]
    profiles = cv2.remap(
        levels,
        across.reshape(-1, len(REACH), 2),
        None,
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REPLICATE,
    )
    steps = np.abs(np.diff(profiles)).reshape(4, len(SAMPLES), -1)
    points = along + normals[:, None] * (REACH[steps.argmax(axis=2)] + 0.5)[..., None]
    lines, shares = [], []
    for side, strong in zip(points, steps.max(axis=2) > 2, strict=True):
        dx, dy, x, y = cv2.fitLine(side, cv2.DIST_L1, 0, 0.1, 0.05).ravel()
        lines.append([dy, -dx, dx * y - dy * x])
        shares.append(np.mean(strong & (np.abs((side - (x, y)) @ (dy, -dx)) < 1.2)))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    if np.abs(meetings[:, 2]).min() < 0.6:  # the sine of the sharpest corner
        return corners, 0.0
    return (meetings[:, :2] / meetings[:, 2:]).astype(np.float32), float(
        np.mean(shares) + min(shares)
    ) / 2
