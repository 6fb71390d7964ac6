"""A document's four corners, and the flat view that they give."""

from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
# Four [x, y] corners in the upright picture's pixels, clockwise from the document's top left.
Quad = list[list[float]]


class Decodable(Protocol):
    """What algorithms need of a picture: pixels at the scale they ask for, never scaled up."""

    @property
    def size(self) -> tuple[int, int]: ...

    def gray(self, long_side: int) -> Pixels: ...

    def rgb(self, long_side: int) -> Pixels: ...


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
    corners = np.array(quad, np.float32) * np.float32(pixels.shape[1] / picture.size[0])
    flatten = cv2.getPerspectiveTransform(corners, np.array(whole(size), np.float32))
    return np.asarray(cv2.warpPerspective(pixels, flatten, size, borderMode=cv2.BORDER_REPLICATE))


def flat_view(picture: Decodable, quad: Quad, long_side: int) -> Pixels:
    """As `straighten`, in the shape that the corners suggest."""
    width, height = quad_size(quad)
    scale = long_side / max(width, height)
    return straighten(picture, quad, (max(1, round(width * scale)), max(1, round(height * scale))))
