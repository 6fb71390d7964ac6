"""A flat document as a phone or a flatbed scanner would see it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from numpy.typing import ArrayLike

from classifier.vision.quads import homography
from classifier.vision.specimens.chance import array_stream, clouds, stream
from classifier.vision.specimens.drawing import (
    Points,
    blurred,
    plain,
    resized,
    scaled,
    to_pixels,
)
from classifier.vision.specimens.holders import make_holder
from classifier.vision.specimens.portraits import portrait
from classifier.vision.specimens.scenery import PAPER, desk, lay, rounded_thing, text_page
from idcurate.core.geometry import Pixels, Quad, quad_size, whole

SHEET = (1654, 2339)  # A4 at 200 dpi
PIXELS_PER_MM = SHEET[0] / 210
CARD_MM, PAGE_MM = 85.6, 125
CORNER_RADIUS = 0.034  # of the long side
LIGHT_GRID = (32, 24)


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    quad: Quad


def photograph(
    document: Pixels,
    seed: int,
    size: tuple[int, int] = (1280, 960),
    *,
    any_rotation: bool = False,
    fill: tuple[float, float] = (0.62, 0.88),
    ground: Pixels | None = None,
) -> Photo:
    """The whole document on a cluttered desk, as RGB of `size` (width, height).

    `fill` bounds the share of the frame's width or height that it spans. A `ground` of that size
    takes the place of the desk, which is the dearest part to draw.
    """
    rng = stream("photo", seed)
    canvas = desk(rng, size) if ground is None else ground.copy()
    turn = rng.uniform(-180, 180) if any_rotation else rng.triangular(-25, 25)
    corners = in_perspective(rng, document, turn)
    corners -= corners.min(axis=0)
    corners *= rng.uniform(*fill) * (size / corners.max(axis=0)).min()
    corners += (size - corners.max(axis=0)) * (rng.uniform(0.25, 0.75), rng.uniform(0.25, 0.75))
    _put(canvas, document, corners.tolist(), max(size) / 320)
    return Photo(_through_camera(canvas, rng), corners.tolist())


def on_sheet(documents: Sequence[Pixels], seed: int) -> tuple[Pixels, list[Quad]]:
    """An A4 scan of the documents at true size: up to eight cards, or three with a passport."""
    rng = stream("sheet", seed)
    lengths = [_true_length(document) for document in documents]
    columns = 2 if len(documents) > 3 else 1
    rows = max(2, math.ceil(len(documents) / columns))
    cell = np.array(SHEET) / (columns, rows)
    canvas, quads = plain(SHEET, (250, 250, 248)), []
    for place, (document, length) in enumerate(zip(documents, lengths, strict=True)):
        corners = _turned(_centred(document), rng.uniform(-4, 4)) * length
        slack = cell / 2 - corners.max(axis=0)
        if slack.min() < 0:
            raise ValueError("These documents do not fit on one A4 sheet.")
        centre = cell * (place % columns + 0.5, place // columns + 0.5)
        corners += centre + slack * (rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.7))
        quads.append(corners.tolist())
        _put(canvas, document, quads[-1], 2)
    return _with_grain(blurred(canvas, 0.6), rng, 1.5), quads


def not_a_document(seed: int) -> Pixels:
    """By turns a blank page, a selfie, a cluttered desk and a page of text."""
    rng = stream("other", seed)
    kinds = [
        lambda: plain((905, 1280), PAPER),
        lambda: portrait(make_holder(rng), (960, 1248)),
        lambda: desk(rng, (1280, 960)),
        lambda: text_page(seed, 905),
    ]
    return _through_camera(kinds[seed % len(kinds)](), rng)


def relit(pixels: Pixels, gain: ArrayLike) -> Pixels:
    """Multiplied by a coarse RGB map of gains from 0 to 2, stretched over the picture."""
    full = resized(to_pixels(np.asarray(gain) * 128), (pixels.shape[1], pixels.shape[0]))
    return np.asarray(cv2.multiply(pixels, full, scale=1 / 128))


def room_light(rng: Random) -> Points:
    """Gains for `relit`: uneven, darker in the corners, a little warm or cool."""
    x, y = np.meshgrid(*(np.linspace(-1, 1, cells) for cells in LIGHT_GRID))
    level = rng.uniform(0.93, 1.03) + 0.045 * clouds(rng, LIGHT_GRID, (3, 3)) - 0.08 * (x**2 + y**2)
    warmth = rng.uniform(-0.03, 0.05)
    return np.asarray(level[..., None] * (1 + warmth, 1, 1 - warmth))


def _true_length(document: Pixels) -> float:
    short, long = sorted(document.shape[:2])
    return PIXELS_PER_MM * (CARD_MM if long / short > 1.5 else PAGE_MM)


def _centred(document: Pixels) -> Points:
    """Its corners about the origin, with the long side as the unit."""
    height, width = document.shape[:2]
    corners = np.array(whole((width, height)), np.float64)
    return np.asarray((corners - corners.mean(axis=0)) / max(width, height))


def _turned(points: Points, degrees: float) -> Points:
    return np.asarray(points @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2])


def in_perspective(rng: Random, document: Pixels, turn: float) -> Points:
    tilt, _ = cv2.Rodrigues(np.radians([rng.uniform(-26, 14), rng.uniform(-18, 18), 0]))
    in_space = _turned(_centred(document), turn) @ tilt[:, :2].T
    return np.asarray(in_space[:, :2] / (in_space[:, 2:] + rng.uniform(1.5, 2.4)))


def _put(canvas: Pixels, document: Pixels, quad: Quad, lift: float) -> None:
    length = max(quad_size(quad))
    if max(document.shape[:2]) > 1.4 * length:  # warping alone would alias fine lines
        document = scaled(document, 1.2 * length)
    height, width = document.shape[:2]
    thing = rounded_thing(document, CORNER_RADIUS * max(width, height))
    lay(canvas, thing, homography(whole((width, height)), quad), lift)


def _through_camera(pixels: Pixels, rng: Random) -> Pixels:
    soft = blurred(relit(pixels, room_light(rng)), rng.uniform(0.5, 0.9))
    return _with_grain(soft, rng, rng.uniform(1.5, 3.5))


def _with_grain(pixels: Pixels, rng: Random, sigma: float) -> Pixels:
    height, width = pixels.shape[:2]
    # A tile is several times quicker than fresh noise for each pixel, and looks the same.
    tile = to_pixels(array_stream(rng).normal(128.5, sigma, (211, 223, 3)))
    grain = np.tile(tile, (height // 211 + 1, width // 223 + 1, 1))[:height, :width]
    return np.asarray(cv2.addWeighted(pixels, 1, grain, 1, -128))
