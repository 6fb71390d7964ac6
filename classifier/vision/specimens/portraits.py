"""Drawn portraits and signatures."""

from collections.abc import Sequence
from random import Random

import numpy as np

from classifier.vision.specimens.chance import stream
from classifier.vision.specimens.drawing import (
    INK,
    WHITE,
    Colour,
    Points,
    Rect,
    blend,
    blurred,
    fill,
    hsv,
    mix,
    oval,
    paint,
    plain,
    resized,
    rounded,
    smooth,
    stroke,
)
from classifier.vision.specimens.holders import Holder
from idcurate.core.geometry import Pixels

SIZE = (240, 312)
MIDDLE = 120
SKINS = [(246, 212, 188), (234, 190, 160), (214, 164, 126), (178, 124, 88), (128, 86, 60)]
HAIRS = [(30, 24, 24), (58, 40, 30), (96, 62, 38), (170, 128, 72), (132, 62, 36), (150, 148, 146)]
IRISES = [(72, 46, 30), (50, 34, 26), (70, 104, 130), (84, 104, 70)]


def portrait(holder: Holder, size: tuple[int, int] = SIZE) -> Pixels:
    rng = stream("portrait", holder.seed)
    skin = mix(rng.choice(SKINS), rng.choice(SKINS), 0.3)
    hair = mix(rng.choice(HAIRS), HAIRS[0], min(1, (250 - skin[0]) / 80))
    width = rng.uniform(60, 69)
    canvas = plain(SIZE, hsv(rng.uniform(0.5, 0.65), rng.uniform(0, 0.12), rng.uniform(0.86, 0.96)))
    if holder.sex == "F":
        reach, end = width + rng.uniform(16, 30), rng.uniform(190, 300)
        outline = [(30, 20), (reach - 8, 50), (reach, 150), (reach + 6, end), (20, end)]
        fill(canvas, smooth(_mirrored(outline)), mix(hair, INK, 0.25))
    _shoulders(canvas, rng, skin)
    _head(canvas, rng, skin, width, hair if holder.sex == "M" and rng.random() < 0.4 else None)
    _eyes(canvas, rng, skin, hair)
    _nose_and_mouth(canvas, rng, skin)
    _hair(canvas, rng, hair, width)
    return resized(blurred(canvas, 0.7), size)


def sign(canvas: Pixels, holder: Holder, rect: Rect) -> None:
    rng = stream("signature", holder.seed)
    left, top, width, height = rect
    count = rng.randint(16, 26)
    points = []
    for step in range(count):
        swing = rng.uniform(0.25, 0.6) if step < 4 or rng.random() < 0.2 else rng.uniform(0, 0.25)
        rise = swing * (-1) ** step
        points.append((0.08 + 0.8 * step / count + rng.uniform(-0.07, 0.07) - rise / 8, 0.5 + rise))
    points += [(1, 0.4), (rng.uniform(0, 0.6), 0.95)]
    stroke(canvas, smooth(points, closed=False) * (width, height) + (left, top), (26, 34, 84), 2)


def _mirrored(right_half: Sequence[tuple[float, float]]) -> Points:
    left_half = [(-x, y) for x, y in reversed(right_half)]
    return np.array([(MIDDLE + x, y) for x, y in (*right_half, *left_half)], np.float64)


def _shade(canvas: Pixels, shape: Points, colour: Colour, softness: float, opacity: float) -> None:
    margin = round(3 * softness)
    corner = np.floor(shape.min(axis=0)) - margin
    width, height = (shape.max(axis=0) - corner + margin).astype(int)
    mask = np.zeros((height, width), np.uint8)
    fill(mask, shape - corner, WHITE)
    paint(canvas, blurred(mask, softness), colour, (corner[0], corner[1]), opacity)


def _shadow_of(skin: Colour) -> Colour:
    return mix(skin, (64, 28, 20), 0.6)


def _shoulders(canvas: Pixels, rng: Random, skin: Colour) -> None:
    cloth = hsv(rng.random(), rng.uniform(0.1, 0.55), rng.uniform(0.18, 0.55))
    body = [(30, 232), (62, 252), (122, 264), (138, 340), (138, 400)]
    fill(canvas, smooth(_mirrored(body)), cloth)
    if rng.random() < 0.6:
        fill(canvas, _mirrored([(34, 230), (46, 246), (16, 330)]), (236, 238, 242))
    neck = [(30, 170), (30, 228), (36, 246), (6, rng.uniform(266, 286))]
    fill(canvas, smooth(_mirrored(neck)), mix(skin, _shadow_of(skin), 0.2))
    _shade(canvas, oval((MIDDLE, 222), 27, 18), _shadow_of(skin), 5, 0.6)


def _head(canvas: Pixels, rng: Random, skin: Colour, width: float, beard: Colour | None) -> None:
    shadow = _shadow_of(skin)
    for side in (-1, 1):
        fill(canvas, oval((MIDDLE + side * width, 142), 9, 18), mix(skin, shadow, 0.3))
    jaw, chin = width - rng.uniform(4, 14), rng.uniform(222, 234)
    outline = smooth(_mirrored([(36, 38), (width, 72), (width + 1, 140), (jaw, 194), (20, chin)]))
    face = plain(SIZE, mix(skin, shadow, 0.5))
    _shade(face, oval((MIDDLE + rng.uniform(-7, 7), 136), width - 9, 88), skin, 8, 1)
    for side in (-1, 1):
        _shade(face, oval((MIDDLE + side * 28, 126), 20, 11), shadow, 4, 0.5)
        _shade(face, oval((MIDDLE + side * 36, 162), 14, 11), (226, 120, 110), 6, 0.2)
    if beard:
        whiskers = [(8, 176), (34, 178), (width, 140), (width + 9, 200), (30, 250)]
        _shade(face, smooth(_mirrored(whiskers)), beard, 3, rng.uniform(0.3, 0.85))
    mask = np.zeros(SIZE[::-1], np.uint8)
    fill(mask, outline, WHITE)
    blend(canvas, face, mask)


def _eyes(canvas: Pixels, rng: Random, skin: Colour, hair: Colour) -> None:
    iris, apart, opening = rng.choice(IRISES), rng.uniform(25, 30), rng.uniform(5.5, 7.5)
    brow, thickness, glasses = rng.uniform(108, 114), rng.randint(2, 4), rng.random() < 0.2
    for side in (-1, 1):
        x = MIDDLE + side * apart
        arc = [(x - 13, 131), (x - 5, 130 - opening), (x + 5, 130 - opening), (x + 13, 131)]
        lid = smooth(arc, closed=False)
        fill(canvas, np.vstack([lid, [(x + 6, 134), (x - 6, 134)]]), mix(WHITE, skin, 0.35))
        fill(canvas, oval((x, 129), 5), iris)
        fill(canvas, oval((x, 129), 2), INK)
        fill(canvas, oval((x + 2, 127), 0.4), WHITE)
        stroke(canvas, lid, mix(skin, INK, 0.85), 2)
        arch = [(x - side * 14, brow + 3), (x + side * 5, brow - 3), (x + side * 17, brow + 4)]
        stroke(canvas, smooth(arch, closed=False), mix(hair, INK, 0.3), thickness)
        if glasses:
            stroke(canvas, rounded((x - 21, 116, 42, 30), 11), INK, 2, closed=True)
    if glasses:
        stroke(canvas, _mirrored([(apart - 21, 126)]), INK, 2)


def _nose_and_mouth(canvas: Pixels, rng: Random, skin: Colour) -> None:
    shadow, tip, flare = _shadow_of(skin), rng.uniform(162, 169), rng.uniform(10, 14)
    _shade(canvas, oval((MIDDLE + 9, tip - 16), 3, 18), shadow, 3, 0.45)
    _shade(canvas, oval((MIDDLE, tip + 2), flare, 4), shadow, 2, 0.7)
    _shade(canvas, oval((MIDDLE - 1, tip - 17), 3, 15), WHITE, 3, 0.25)
    for side in (-1, 1):
        fill(canvas, oval((MIDDLE + side * flare * 0.6, tip + 1), 2.5, 1), mix(shadow, INK, 0.3))
    level, reach, smile = tip + rng.uniform(22, 26), rng.uniform(20, 26), rng.uniform(0, 4)
    lips = mix(skin, (156, 58, 62), rng.uniform(0.4, 0.7))
    corner = (reach, level - smile)
    fill(canvas, smooth(_mirrored([(6, level - 6), corner, corner, (10, level + 9)])), lips)
    stroke(canvas, smooth(_mirrored([corner, (6, level + 1)]), closed=False), mix(lips, INK, 0.55))


def _hair(canvas: Pixels, rng: Random, hair: Colour, width: float) -> None:
    top, parting, line = rng.uniform(16, 30), rng.uniform(-36, 36), rng.uniform(54, 76)
    outer = [(width + 2, 146), (width + rng.uniform(8, 16), 70), (40, top)]
    outline = [*outer, *((-x, y) for x, y in reversed(outer))]
    outline += [(8 - width, 96), (parting - 18, line + 10), (parting, line - 8)]
    outline += [(parting + 18, line + 10), (width - 8, 96)]
    shift = np.array([MIDDLE, 0])
    fill(canvas, smooth(outline) + shift, hair)
    for _ in range(36):
        side, depth = rng.choice((-1, 1)), rng.random()
        start = top + 8 + depth * (line - top - 14)
        strand = [(parting * 0.7, start), (side * (width - 8 - 10 * depth), start + 2)]
        strand.append((side * (width + 3 - 6 * depth), rng.uniform(85, 105)))
        tone = mix(hair, rng.choice([WHITE, INK]), rng.uniform(0.03, 0.14))
        stroke(canvas, smooth(strand, closed=False) + shift, tone)
