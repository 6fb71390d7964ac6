"""Smooth-edged shapes and text, drawn in place on RGB arrays."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from idcurate.core.geometry import Pixels

Colour = tuple[int, ...]
Point = tuple[float, float]
Rect = tuple[int, int, int, int]  # left, top, width, height
Points = NDArray[np.float64]

WHITE = (255, 255, 255)
INK = (24, 26, 34)
SUBPIXEL_BITS = 4


def hsv(hue: float, saturation: float, value: float) -> Colour:
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def to_pixels(levels: ArrayLike) -> Pixels:
    return np.asarray(np.clip(levels, 0, 255), np.uint8)


def to_grey(rgb: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))


def colourless(rgb: Pixels) -> Pixels:
    return np.dstack([to_grey(rgb)] * 3)


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    shrinks = size[0] < pixels.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def scaled(pixels: Pixels, long_side: float) -> Pixels:
    height, width = pixels.shape[:2]
    scale = long_side / max(height, width)
    return resized(pixels, (max(1, round(width * scale)), max(1, round(height * scale))))


def blurred(pixels: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma))


def plain(size: tuple[int, int], colour: Colour) -> Pixels:
    return np.array(Image.new("RGB", size, colour))


def blend(canvas: Pixels, layer: Pixels, mask: Pixels, at: Point = (0, 0)) -> None:
    """Lay `layer` over the canvas where `mask` is bright. What falls outside is dropped."""
    left, top = round(at[0]), round(at[1])
    target = canvas[max(top, 0) : max(top + mask.shape[0], 0)]
    target = target[:, max(left, 0) : max(left + mask.shape[1], 0)]
    if target.size:
        x, y = max(-left, 0), max(-top, 0)
        window = np.s_[y : y + target.shape[0], x : x + target.shape[1]]
        weight = mask[window] * np.float32(1 / 255)
        target[:] = cv2.blendLinear(layer[window], target, weight, 1 - weight)


def paint(
    canvas: Pixels, mask: Pixels, colour: Colour, at: Point = (0, 0), opacity: float = 1
) -> None:
    faded = np.asarray(cv2.convertScaleAbs(mask, alpha=opacity), np.uint8)
    blend(canvas, plain((mask.shape[1], mask.shape[0]), colour), faded, at)


def _fixed_point(points: ArrayLike) -> NDArray[np.int32]:
    return np.asarray(np.rint(np.asarray(points) * 2**SUBPIXEL_BITS), np.int32)


def fill(canvas: Pixels, points: ArrayLike, colour: Colour) -> None:
    cv2.fillPoly(canvas, [_fixed_point(points)], colour, cv2.LINE_AA, SUBPIXEL_BITS)


def stroke(
    canvas: Pixels, points: ArrayLike, colour: Colour, width: int = 1, *, closed: bool = False
) -> None:
    cv2.polylines(canvas, [_fixed_point(points)], closed, colour, width, cv2.LINE_AA, SUBPIXEL_BITS)


def polar(centre: Point, radii: ArrayLike, angles: Points) -> Points:
    """Angles run clockwise from straight up."""
    return np.column_stack([np.sin(angles) * radii, -np.cos(angles) * radii]) + centre


def oval(centre: Point, across: float, down: float | None = None) -> Points:
    circle = polar((0, 0), 1, np.linspace(0, 2 * np.pi, 49))
    return circle * (across, down or across) + centre


def star(centre: Point, radius: float, tips: int = 5, waist: float = 0.42) -> Points:
    radii = np.tile([radius, radius * waist], tips)
    return polar(centre, radii, np.linspace(0, 2 * np.pi, 2 * tips, endpoint=False))


def rounded(rect: Sequence[float], radius: float = 0) -> Points:
    left, top, width, height = rect
    near, far = np.array([left, top]) + radius, np.array([left + width, top + height]) - radius
    centres = [(far[0], near[1]), (far[0], far[1]), (near[0], far[1]), (near[0], near[1])]
    quarter = np.linspace(0, np.pi / 2, 8)
    return np.vstack([polar(c, radius, quarter + i * np.pi / 2) for i, c in enumerate(centres)])


def smooth(points: ArrayLike, *, closed: bool = True) -> Points:
    """A curve inside the polygon, by Chaikin's corner cutting."""
    curve = np.asarray(points, np.float64)
    for _ in range(3):
        following = np.roll(curve, -1, axis=0)
        cut = np.stack([3 * curve + following, curve + 3 * following], axis=1).reshape(-1, 2) / 4
        curve = cut if closed else np.vstack([curve[:1], cut[:-2], curve[-1:]])
    return curve


@lru_cache(128)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(1024)
def lettering(text: str, size: int, weight: float = 0) -> Pixels:
    """A mask of the text. Capitals fill about 0.3 to 1.0 of `size` from its top."""
    font = _font(size)
    image = Image.new("L", (round(font.getlength(text) + 2 * weight) + 3, round(size * 1.3) + 1))
    ImageDraw.Draw(image).text((1 + weight, 0), text, 255, font, stroke_width=weight)
    return np.asarray(image)


def write(
    canvas: Pixels,
    text: str,
    at: Point,
    size: int,
    colour: Colour,
    *,
    weight: float = 0,
    room: float | None = None,
    align: float = 0,
    opacity: float = 1,
) -> None:
    """Text is squeezed to fit `room`. `align` is 0 to start at `at`, 0.5 to centre, 1 to end."""
    mask = lettering(text, size, weight)
    if room and mask.shape[1] > room:
        mask = resized(mask, (max(1, round(room)), mask.shape[0]))
    paint(canvas, mask, colour, (at[0] - align * mask.shape[1], at[1]), opacity)


def typewrite(canvas: Pixels, text: str, at: Point, width: float, size: int) -> None:
    """Text at a fixed pitch, as in a machine-readable zone."""
    pitch = width / len(text)
    for place, character in enumerate(text):
        middle = (at[0] + (place + 0.5) * pitch, at[1])
        write(canvas, character, middle, size, INK, weight=size / 70, room=pitch + 2, align=0.5)
