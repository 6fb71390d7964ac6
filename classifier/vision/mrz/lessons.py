"""Made-up characters of zones, as cameras and scanners spoil them, to train the network."""

from functools import cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from classifier.vision.mrz.cells import OTHER, Floats, Frames, cut_out
from classifier.vision.mrz.formats import FILLER, SYMBOLS
from classifier.vision.specimens.chance import array_stream, clouds, sentence
from classifier.vision.specimens.drawing import lettering, to_pixels
from idcurate.core.geometry import Pixels

OCR_B = "OCRB.otf"
# Some issuers, and specimens, use other fonts. The empty name is Pillow's own.
FONTS = {
    OCR_B: 74,
    "DejaVuSansMono.ttf": 4,
    "DejaVuSansMono-Bold.ttf": 2,
    "LiberationMono-Regular.ttf": 3,
    "LiberationMono-Bold.ttf": 3,
    "": 14,
}
PITCH, TILE_HEIGHT, COLUMNS, ROWS = 28, 44, 16, 3
LOOKS = 2  # at each character, because drawing costs more than learning
SIZE = (PITCH * COLUMNS, 220)
SHARES = [{FILLER: 6, "0": 3, "O": 2}.get(symbol, 1) for symbol in SYMBOLS]
# Upside down, these are still characters of a zone.
TURNABLE = [SYMBOLS.index(symbol) for symbol in "0689HIMNOSWXZ"]


class Lessons(NamedTuple):
    views: Pixels
    classes: NDArray[np.int64]
    corrections: Floats


@cache
def tiles(font_name: str, width: float = 1) -> Pixels:
    """A mask of each of SYMBOLS, and a blank one. Capitals are as high as the pitch is wide."""
    font = ImageFont.truetype(font_name, 120) if font_name else ImageFont.load_default(120)
    _, top, _, bottom = font.getbbox("H")
    scale, drawn = PITCH / (bottom - top), []
    for symbol in [*SYMBOLS, " "]:
        # Its advance is centred in the tile, and a wide letter is squeezed.
        room = round(max(PITCH / scale / width, 0.93 * font.getlength(symbol)))
        tile = Image.new("L", (room, round(TILE_HEIGHT / scale)))
        at = ((room - font.getlength(symbol)) / 2, (tile.height - top - bottom) / 2)
        ImageDraw.Draw(tile).text(at, symbol, 255, font)
        drawn.append(np.asarray(tile.resize((PITCH, TILE_HEIGHT), Image.Resampling.LANCZOS)))
    return np.array(drawn)


def sheet(rng: Random) -> Lessons:
    """A few short lines, all spoiled alike."""
    ink, centres, classes = _ink(rng)
    levels = _printed(rng, ink)
    classes[_cover(rng, levels, centres)] = OTHER
    centres, classes = np.tile(centres, (LOOKS, 1)), np.tile(classes, LOOKS)
    pitch = rng.choice([rng.uniform(7.5, 13), rng.uniform(10, 23)])
    scale = pitch / PITCH * np.array([1, np.exp(rng.gauss(0, 0.13))])
    size = np.round(SIZE * scale).astype(int)
    gray = _photographed(rng, cv2.resize(levels, size, interpolation=cv2.INTER_AREA), pitch)
    across, down = size / SIZE
    ones = np.ones((len(classes), 1), np.float32)
    true = Frames(
        (centres + 0.5) * (across, down) - 0.5, ones * (across * PITCH, 0), ones * (0, down * PITCH)
    )
    frames, corrections = _misplaced(rng, true)
    draws = array_stream(rng).random(len(classes))
    is_turned = (draws < 0.06) & ~np.isin(classes, TURNABLE)
    frames.steps[is_turned] *= -1
    frames.downs[is_turned] *= -1
    is_between = draws > 0.98
    frames.centres[is_between] = (
        true.centres[is_between] + rng.uniform(0.75, 0.9) * true.downs[is_between]
    )
    classes[is_turned | is_between] = OTHER
    return Lessons(cut_out(gray, frames), classes, corrections)


def _ink(rng: Random) -> tuple[Floats, Floats, NDArray[np.int64]]:
    [font] = rng.choices(list(FONTS), list(FONTS.values()))
    glyphs = tiles(font, rng.choice([0.86, 0.93, 1, 1, 1.07, 1.14]))
    ink, spacing = np.zeros(SIZE[::-1], np.uint8), rng.randint(TILE_HEIGHT, 76)
    tops = [SIZE[1] // 2 + (row - 1) * spacing - TILE_HEIGHT // 2 for row in range(ROWS)]
    classes = np.reshape(rng.choices(range(OTHER), SHARES, k=ROWS * COLUMNS), (ROWS, COLUMNS))
    for row, top in zip(classes, tops, strict=True):
        if rng.random() < 0.15:
            row[rng.randrange(COLUMNS) :][:5] = SYMBOLS.index(FILLER)
        if rng.random() < 0.4:
            row[rng.randrange(COLUMNS) :][:2] = OTHER
        ink[top : top + TILE_HEIGHT] = np.hstack(list(glyphs[row]))
        if rng.random() < 0.05:
            words = lettering(sentence(rng, 16), rng.randint(12, 26))[:, : SIZE[0]]
            row[:], ink[top : top + TILE_HEIGHT] = OTHER, 0
            ink[top + 5 :][: len(words), : words.shape[1]] = words
    places = np.meshgrid((np.arange(COLUMNS) + 0.5) * PITCH, np.add(tops, TILE_HEIGHT / 2))
    # Cuts of a font differ, and so does how much their ink spreads.
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE))
    x, y = (axis + rng.uniform(0, 0.42) * clouds(rng, SIZE, (36, 18)) for axis in (x, y))
    soft = cv2.GaussianBlur(cv2.remap(ink, x, y, cv2.INTER_LINEAR), (0, 0), 1.3) / np.float32(255)
    firm = np.clip((soft - rng.uniform(0.2, 0.62)) * 4 + 0.5, 0, 1)
    return firm, np.dstack(places).reshape(-1, 2).astype(np.float32) - 0.5, classes.ravel()


def _printed(rng: Random, ink: Floats) -> Floats:
    marks = np.zeros(SIZE[::-1], np.uint8)
    along = np.arange(0, SIZE[0] + 6, 6)
    if rng.random() < 0.6:  # guilloches
        wave = rng.uniform(0, 25) * np.sin(along / rng.uniform(6, 50))
        wave += along * rng.uniform(-0.4, 0.4)
        lines = [np.column_stack([along, wave + y]) for y in range(-150, 370, rng.randint(5, 30))]
        cv2.polylines(
            marks, list(np.array(lines, np.int32)), False, (rng.randint(10, 90),), rng.randint(1, 2)
        )
    for _ in range(rng.choice([0, 0, 0, 2, 5])):  # stamps, scratches and the page's edge
        ends = [(rng.randrange(SIZE[0]), rng.randrange(SIZE[1])) for _ in range(2)]
        width = rng.choice([1, 2, 3, 8, 16])
        cv2.line(marks, ends[0], ends[1], (rng.randint(30, 220 if width < 3 else 140),), width)
    paper = (1 - marks / np.float32(255)) * (1 + rng.uniform(0, 0.1) * clouds(rng, SIZE, (9, 5)))
    wear = rng.uniform(0.35, 1) * (1 + rng.uniform(0, 0.15) * clouds(rng, SIZE, (60, 30)))
    return np.asarray(rng.uniform(70, 255) * paper * (1 - ink * wear.clip(0.2, 1)), np.float32)


def _cover(rng: Random, levels: Floats, centres: Floats) -> NDArray[np.bool_]:
    """With glare or a finger. Returns which places are hidden."""
    if rng.random() > 0.3:
        return np.zeros(len(centres), bool)
    cover = np.zeros_like(levels)
    at = (rng.randrange(SIZE[0]), rng.randrange(SIZE[1]))
    axes = (rng.randint(15, 70), rng.randint(15, 70))
    cv2.ellipse(cover, at, axes, rng.uniform(0, 180), 0, 360, (1,), -1)
    cover = np.asarray(cv2.blur(cover, (rng.choice([2, 5, 21]),) * 2))
    levels += cover * (rng.choice([255, rng.uniform(20, 255)]) - levels)
    x, y = centres.astype(int).T
    return np.asarray(cv2.blur((cover > 0.85).astype(np.float32), (18, PITCH))[y, x] > 0.25)


def _photographed(rng: Random, levels: cv2.typing.MatLike, pitch: float) -> Pixels:
    levels = cv2.GaussianBlur(levels, (0, 0), 0.2 + pitch * 0.1 * rng.random() ** 2)
    if rng.random() < 0.2:
        streak = np.zeros((9, 9), np.float32)
        length, turn = pitch * rng.uniform(0, 0.14), rng.uniform(0, 7)
        reach = np.round(length * np.array([np.cos(turn), np.sin(turn)])).astype(int)
        cv2.line(streak, (4 - reach).tolist(), (4 + reach).tolist(), (1,))
        levels = cv2.filter2D(levels, -1, streak / streak.sum())
    if rng.random() < 0.3:  # phones sharpen
        levels = levels + rng.uniform(0, 1.5) * (levels - cv2.GaussianBlur(levels, (0, 0), 1.5))
    noise = array_stream(rng).standard_normal(levels.shape, np.float32)
    noisy = to_pixels(levels + noise * levels.std() * 0.35 * rng.random() ** 2)
    encoded = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(40, 98)])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)


def _misplaced(rng: Random, true: Frames) -> tuple[Frames, Floats]:
    """Frames that are off, some a little and some much, and the corrections that lead back."""
    draws, count = array_stream(rng), len(true.centres)
    reach = np.where(draws.random((count, 1)) < 0.6, 0.35, 1)
    corrections = reach * draws.uniform(-1, 1, (count, 4)) * (0.38, 0.4, 0.35, 0.4)
    across, down, taller, slant = np.hsplit(corrections, 4)
    longer, turn = np.hsplit(reach * draws.normal(0, 0.06, (count, 2)), 2)
    steps = (1 + longer) * true.steps + turn * true.downs
    downs = true.downs / np.exp(taller) - slant * steps
    return Frames(true.centres - across * steps - down * downs, steps, downs), corrections
