"""Security printing: tinted paper, guilloches, emblems, flags and chips."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from classifier.vision.specimens.chance import array_stream, clouds
from classifier.vision.specimens.drawing import (
    WHITE,
    Colour,
    Point,
    Rect,
    blend,
    fill,
    hsv,
    mix,
    oval,
    plain,
    polar,
    resized,
    rounded,
    smooth,
    star,
    stroke,
    to_pixels,
)
from idcurate.core.geometry import Pixels

HUES = [0.98, 0.04, 0.1, 0.12, 0.38, 0.47, 0.53, 0.57, 0.61, 0.7]
GOLD = (214, 176, 92)
LEAF_ANGLES = np.array([0, -0.17, 0, 0.17])
TURN = np.linspace(0, 2 * np.pi, 361)


@dataclass(frozen=True)
class Palette:
    deep: Colour
    accent: Colour
    tints: tuple[Colour, Colour]


def make_palette(rng: Random) -> Palette:
    hue, other = (base + rng.uniform(-0.03, 0.03) for base in rng.sample(HUES, 2))
    return Palette(
        deep=hsv(hue, rng.uniform(0.6, 0.85), rng.uniform(0.32, 0.5)),
        accent=hsv(other, rng.uniform(0.55, 0.75), rng.uniform(0.58, 0.75)),
        tints=(hsv(hue, rng.uniform(0.08, 0.2), 0.93), hsv(other, rng.uniform(0.06, 0.2), 0.97)),
    )


def security_paper(rng: Random, size: tuple[int, int], palette: Palette) -> Pixels:
    """Two tints that run into each other, under fine lines and a large faint motif."""
    share = np.clip(0.5 + 0.5 * clouds(rng, (48, 32), (4, 2)), 0, 1)[..., None]
    canvas = resized(to_pixels(share * palette.tints[0] + (1 - share) * palette.tints[1]), size)
    motif = canvas.copy()
    rng.choice([_hills, _rays, _tiles, _ribbons])(motif, rng, palette)
    canvas = np.asarray(cv2.addWeighted(canvas, 0.84, motif, 0.16, 0))
    lines = canvas.copy()
    rng.choice([_waves, _waves, _ripples])(lines, rng, mix(palette.deep, WHITE, 0.45))
    for colour in (palette.accent, palette.deep)[: rng.randint(1, 2)]:
        centre = (rng.uniform(0.15, 0.9) * size[0], rng.uniform(0.3, 0.8) * size[1])
        rosette(lines, rng, centre, rng.uniform(110, 250), colour)
    return np.asarray(cv2.addWeighted(canvas, 0.7, lines, 0.3, 0))


def rosette(canvas: Pixels, rng: Random, centre: Point, radius: float, colour: Colour) -> None:
    petals = rng.randint(5, 14)
    for ring in (1, 0.66, 0.36):
        scallop = 0.8 + rng.uniform(0.03, 0.1) * np.cos(petals * TURN)
        for phase in np.linspace(0, 2 * np.pi, 2 + round(radius * ring / 45), endpoint=False):
            radii = radius * ring * (scallop + 0.15 * np.sin(2 * petals * TURN + phase))
            stroke(canvas, polar(centre, radii, TURN), colour)


def _waves(canvas: Pixels, rng: Random, colour: Colour) -> None:
    height, width = canvas.shape[:2]
    x = np.linspace(0, width, 120)
    length, swell, drift = rng.uniform(18, 70), rng.uniform(6, 26), rng.uniform(0.005, 0.04)
    slope = rng.uniform(-0.15, 0.15)
    for y in range(-160, height + 160, rng.randint(9, 15)):
        wave = y + slope * x + swell * np.sin(x / length + y * drift)
        stroke(canvas, np.column_stack([x, wave]), colour)


def _ripples(canvas: Pixels, rng: Random, colour: Colour) -> None:
    height, width = canvas.shape[:2]
    centre, lobes = (rng.uniform(0, width), rng.uniform(0, height)), rng.randint(9, 28)
    for radius in range(20, width + height // 2, rng.randint(11, 16)):
        radii = radius * (1 + 0.025 * np.sin(lobes * TURN + radius / 50))
        stroke(canvas, polar(centre, radii, TURN), colour)


def _hills(canvas: Pixels, rng: Random, palette: Palette) -> None:
    height, width = canvas.shape[:2]
    for ridge in range(4):
        x = np.linspace(0, width, rng.randint(7, 16))
        y = height * (0.4 + 0.14 * ridge + array_stream(rng).uniform(-0.12, 0.12, len(x)))
        outline = np.vstack([np.column_stack([x, y]), [(width, height), (0, height)]])
        fill(canvas, outline, mix(palette.accent, [WHITE, palette.deep][ridge % 2], 0.7))


def _rays(canvas: Pixels, rng: Random, palette: Palette) -> None:
    height, width = canvas.shape[:2]
    centre = (rng.uniform(0.3, 0.9) * width, rng.uniform(0.3, 0.9) * height)
    fill(canvas, star(centre, rng.uniform(350, 800), rng.randint(8, 24), 0.2), palette.accent)
    fill(canvas, oval(centre, rng.uniform(50, 90)), WHITE)


def _tiles(canvas: Pixels, rng: Random, palette: Palette) -> None:
    height, width = canvas.shape[:2]
    step, tips, waist = rng.randint(60, 120), rng.randint(3, 8), rng.uniform(0.45, 0.9)
    for row, y in enumerate(range(0, height + step, step)):
        for x in range(row % 2 * step // 2, width + step, step):
            colour = rng.choice([palette.accent, palette.deep, WHITE, WHITE])
            fill(canvas, star((x, y), step * 0.48, tips, waist), colour)


def _ribbons(canvas: Pixels, rng: Random, palette: Palette) -> None:
    height, width = canvas.shape[:2]
    for colour in (palette.deep, palette.accent, WHITE):
        path = [(x, rng.uniform(0, 1.1) * height) for x in np.linspace(-80, width + 80, 5)]
        stroke(canvas, smooth(path, closed=False), colour, rng.randint(40, 130))


def emblem(canvas: Pixels, rng: Random, centre: Point, radius: float, palette: Palette) -> None:
    """A shield, a medallion or a sunburst, with a device inside."""
    shield = [(-0.8, -0.9), (0, -1), (0.8, -0.9), (0.8, 0.3), (0.5, 0.72), (0, 1), (-0.5, 0.72)]
    outline = rng.choice(
        [
            np.array([*shield, (-0.8, 0.3)]),
            oval((0, 0), 1),
            star((0, 0), 1, rng.randint(9, 20), 0.84),
        ]
    )
    fill(canvas, outline * radius + centre, GOLD)
    fill(canvas, outline * radius * 0.88 + centre, rng.choice([palette.deep, palette.accent]))
    if rng.random() < 0.5:
        root = (centre[0], centre[1] + radius * rng.uniform(0.1, 0.35))
        spread = rng.uniform(1.1, 1.8)
        for angle in np.linspace(-spread, spread, rng.choice([3, 5, 7])):
            length = radius * (0.85 - 0.17 * abs(angle))
            leaf = polar(root, length * np.array([0, 0.7, 1, 0.7]), angle + LEAF_ANGLES)
            fill(canvas, leaf, mix(GOLD, WHITE, 0.7))
        fill(canvas, star(root, radius * 0.24, 4), GOLD)
        return
    fill(canvas, star(centre, radius * 0.42, rng.randint(4, 8)), WHITE)
    for x, y in polar(centre, radius * 0.6, np.linspace(0, 2 * np.pi, rng.randint(6, 12))):
        fill(canvas, oval((x, y), radius * 0.05), GOLD)


def flag(canvas: Pixels, rng: Random, rect: Rect, palette: Palette) -> None:
    left, top, width, height = rect
    cloth = plain((width, height), palette.deep)
    for colour, thickness in ((WHITE, height // 3), (palette.accent, height // 6)):
        path = [(x, rng.uniform(0.45, 0.9) * height) for x in np.linspace(-8, width + 8, 4)]
        stroke(cloth, smooth(path, closed=False), colour, thickness)
    spot = (rng.uniform(0.2, 0.8) * width, height * 0.28)
    fill(cloth, star(spot, height * 0.22, rng.randint(4, 8)), GOLD)
    blend(canvas, cloth, np.full((height, width), 255, np.uint8), (left, top))
    stroke(canvas, rounded(rect), WHITE, 1, closed=True)


def chip(canvas: Pixels, at: Point) -> None:
    left, top = at
    groove = (126, 96, 44)
    fill(canvas, rounded((left, top, 124, 96), 16), GOLD)
    for y in (top + 32, top + 64):
        stroke(canvas, [(left, y), (left + 124, y)], groove)
    stroke(canvas, [(left + 62, top), (left + 62, top + 96)], groove)
    pad = rounded((left + 40, top + 20, 44, 56), 10)
    fill(canvas, pad, mix(GOLD, WHITE, 0.25))
    for outline in (pad, rounded((left, top, 124, 96), 16)):
        stroke(canvas, outline, groove, closed=True)


def foil(canvas: Pixels, rng: Random, centre: Point, radius: float) -> None:
    """A round hologram."""
    hue = rng.random()
    fill(canvas, star(centre, radius, 28, 0.92), (128, 134, 150))
    for sector in range(12):
        arc = polar(centre, radius * 0.84, TURN[sector * 30 : sector * 30 + 31])
        fill(canvas, np.vstack([arc, centre]), hsv(hue + sector / 6, 0.24, 0.88))
    rosette(canvas, rng, centre, radius * 0.8, (110, 116, 140))


def barcode(canvas: Pixels, rng: Random, rect: Rect) -> None:
    left, top, width, height = rect
    bars = array_stream(rng).choice([30, 245], (1, width // 3, 1)).astype(np.uint8)
    canvas[top : top + height, left : left + width // 3 * 3] = bars.repeat(3, axis=1)
