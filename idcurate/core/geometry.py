"""A document's four corners, and the flat view that they give."""

import math
from functools import cache
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Pixels = NDArray[np.uint8]
# Four [x, y] corners in the upright picture's pixels, clockwise from the document's top left.
Quad = list[list[float]]
# Enough to find a document in a picture, and mostly enough for a network to name it.
GLANCE_SIDE = 400
# OpenCV warps nothing larger.
LARGEST_WARP = 16_000


class Decodable(Protocol):
    """What algorithms need of a picture: pixels at the scale they ask for, never scaled up."""

    @property
    def size(self) -> tuple[int, int]: ...

    def gray(self, long_side: int) -> Pixels: ...

    def rgb(self, long_side: int) -> Pixels: ...


class Remembered:
    """A picture that decodes each size once. Its pixels are shared, so nobody may change them."""

    def __init__(self, picture: Decodable) -> None:
        self.size = picture.size
        self.gray, self.rgb = cache(picture.gray), cache(picture.rgb)


def whole(size: tuple[int, int]) -> Quad:
    width, height = size
    return [[0, 0], [width, 0], [width, height], [0, height]]


def quad_size(quad: Quad) -> tuple[float, float]:
    """The mean lengths of the horizontal and of the vertical edges."""
    top, right, bottom, left = np.linalg.norm(np.roll(quad, -1, axis=0) - np.array(quad), axis=1)
    return max(1.0, float(top + bottom) / 2), max(1.0, float(left + right) / 2)


def straighten(picture: Decodable, quad: Quad, size: tuple[int, int]) -> Pixels:
    """The document alone, upright, as RGB of `size` (width, height)."""
    needed = max(wanted / seen for wanted, seen in zip(size, quad_size(quad), strict=True))
    pixels = picture.rgb(max(1, round(max(picture.size) * needed)))
    return flattened(pixels, np.array(quad) * pixels.shape[1] / picture.size[0], size)


def flattened(pixels: Pixels, corners: ArrayLike, size: tuple[int, int]) -> Pixels:
    source, target = (np.array(each, np.float32) for each in (corners, whole(size)))
    flatten = cv2.getPerspectiveTransform(source, target)
    return np.asarray(cv2.warpPerspective(pixels, flatten, size, borderMode=cv2.BORDER_REPLICATE))


def flat_view(picture: Decodable, quad: Quad, long_side: int) -> Pixels:
    """As `straighten`, in the shape that the corners suggest."""
    width, height = quad_size(quad)
    scale = long_side / max(width, height)
    return straighten(picture, quad, (max(1, round(width * scale)), max(1, round(height * scale))))


def cut_out(picture: Decodable, quad: Quad) -> Pixels:
    """As `flat_view`, at the picture's own resolution."""
    width, height = (
        min(round(side), 2 * max(picture.size), LARGEST_WARP) for side in quad_size(quad)
    )
    pixels = picture.rgb(min(max(picture.size), LARGEST_WARP))
    return flattened(pixels, np.array(quad) * pixels.shape[1] / picture.size[0], (width, height))


def reduced(picture: Decodable, least_side: float = GLANCE_SIDE) -> Pixels:
    """RGB, halved as often as leaves `least_side`, which is what a JPEG decodes to most quickly."""
    halvings = max(0, math.floor(math.log2(max(picture.size) / least_side)))
    return picture.rgb(math.ceil(max(picture.size) / 2**halvings))


def quick_view(picture: Decodable, quad: Quad, size: tuple[int, int]) -> Pixels:
    """As `straighten`, for a small `size`, from the pixels that `reduced` gives if they will do."""
    needed = max(wanted / seen for wanted, seen in zip(size, quad_size(quad), strict=True))
    pixels = reduced(picture, max(GLANCE_SIDE, 0.7 * needed * max(picture.size)))
    corners = np.array(quad) * pixels.shape[1] / picture.size[0]
    # Flattening at twice the size keeps fine print from aliasing.
    large = flattened(pixels, corners, (2 * size[0], 2 * size[1]))
    return np.asarray(cv2.resize(large, size, interpolation=cv2.INTER_AREA))


def corners_between(points: ArrayLike, directions: ArrayLike) -> NDArray[np.float32]:
    """Where each of four sides, given by a point on it and its direction, meets the one before."""
    (x, y), (dx, dy) = np.asarray(points).T, np.asarray(directions).T
    before = [3, 0, 1, 2]
    gap = (x[before] - x) * dy[before] - (y[before] - y) * dx[before]
    along = gap / (dx * dy[before] - dy * dx[before] + 1e-12)
    return np.column_stack([x + along * dx, y + along * dy]).astype(np.float32)
