"""Give any flat document picture another holder, by guessing which parts are personal."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase, digits

import cv2
import numpy as np

from classifier.vision.runtime import face_finder
from classifier.vision.specimens.chance import stream
from classifier.vision.specimens.drawing import (
    Colour,
    Rect,
    blend,
    blurred,
    colourless,
    lettering,
    paint,
    resized,
    scaled,
    to_grey,
    typewrite,
)
from classifier.vision.specimens.holders import make_holder, zone
from classifier.vision.specimens.portraits import portrait
from idcurate.core.geometry import Pixels

FACE_SEARCH_SIDE = 240
TEXT_SEARCH_SIDE = 600
HEADING_SHARE = 0.17  # of the height; text above this is taken to be the design's


@dataclass(frozen=True)
class _Line:
    rect: Rect
    ink: Colour


def swap_holder(document: Pixels, seed: int) -> Pixels:
    """A copy with another portrait, other field text and another machine-readable zone."""
    return next(other_holders(document, [seed]))


def other_holders(document: Pixels, seeds: Iterable[int]) -> Iterator[Pixels]:
    """`swap_holder` for each seed, searching the document only once."""
    grey = to_grey(document)
    lines = _find_text(document, grey)
    zone_lines = [line for line in lines if _is_zone(line.rect, grey)]
    # Three lines make the back of a card, which has no portrait.
    face = _find_portrait(grey) if len(zone_lines) < 3 else None
    fields = _likely_values([line for line in lines if line not in zone_lines], face, grey)
    blank = _without(document, [line.rect for line in fields + zone_lines])
    for seed in seeds:
        rng, canvas = stream("swap", seed), blank.copy()
        holder = make_holder(rng)
        for line in fields:
            _write_value(canvas, rng, line)
        texts = zone(holder, "QQQ", passport=len(zone_lines) < 3)
        for line, text in zip(reversed(zone_lines), reversed(texts), strict=False):
            left, top, width, height = line.rect
            typewrite(canvas, text, (left, top - 0.36 * height), width, round(1.3 * height))
        if face:
            _paste_portrait(canvas, portrait(holder, face[2:]), face)
        yield canvas


def _find_portrait(grey: Pixels) -> Rect | None:
    small = scaled(grey, FACE_SEARCH_SIDE)
    faces, votes = face_finder().detectMultiScale2(small, 1.12, 2, 0, (26, 26), (78, 78))
    if not len(faces):
        return _likely_portrait(grey)
    x, y, side, _ = np.array(faces)[np.argmax(votes)] * len(grey) / len(small)
    return round(x - 0.22 * side), round(y - 0.42 * side), round(1.44 * side), round(1.87 * side)


def _likely_portrait(grey: Pixels) -> Rect | None:
    """The usual place on either side, if it holds large dark and light patches."""
    height, width = grey.shape
    if not 1.2 < width / height < 1.8:
        return None
    patches = cv2.medianBlur(resized(grey, (100, 100)), 7)
    contrast, left = max((float(patches[28:78, x : x + 26].std()), x) for x in (4, 70))
    if contrast < 22:
        return None
    return left * width // 100, height // 4, round(0.26 * width), round(0.54 * height)


def _find_text(document: Pixels, grey: Pixels) -> list[_Line]:
    """Runs of dark characters, from the top down."""
    small = scaled(grey, min(TEXT_SEARCH_SIDE, max(grey.shape)))
    scale = max(grey.shape) / max(small.shape)
    darkness = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8))
    otsu, _ = cv2.threshold(darkness, 0, 255, cv2.THRESH_OTSU)
    ink = (darkness > max(1.15 * otsu, 40)).astype(np.uint8)
    runs = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, 15), np.uint8))
    runs = cv2.morphologyEx(runs, cv2.MORPH_OPEN, np.ones((2, 5), np.uint8))
    lines = []
    for *box, area in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
        if 6 <= box[3] <= 28 and box[2] > 1.5 * box[3] and area > 0.35 * box[2] * box[3]:
            left, top, width, height = (int(v * scale) for v in box)
            patch = document[max(top - 4, 0) : top + height + 4, left : left + width]
            colour, paper = np.percentile(patch, [4, 50], axis=(0, 1)).astype(int)
            if (paper - colour).mean() > 25:  # else it is the gaps in light text on a dark band
                lines.append(_Line((left, top, width, height), tuple(colour.tolist())))
    return lines


def _is_zone(rect: Rect, grey: Pixels) -> bool:
    _, top, width, height = rect
    rows, columns = grey.shape
    return bool(top > 0.55 * rows and width > 0.75 * columns and height > 0.014 * columns)


def _likely_values(lines: list[_Line], face: Rect | None, grey: Pixels) -> list[_Line]:
    """Values are printed larger and darker than the labels beside them."""
    body = [
        line
        for line in lines
        if line.rect[1] > HEADING_SHARE * len(grey) and not (face and _starts_in(line.rect, face))
    ]
    boldness = [line.rect[3] * (255 - sum(line.ink) / 3) for line in body]
    if not body:
        return []
    bar = 0.65 * np.percentile(boldness, 80)
    return [line for line, bold in zip(body, boldness, strict=True) if bold >= bar]


def _starts_in(rect: Rect, area: Rect) -> bool:
    return 0 <= rect[0] - area[0] < 0.8 * area[2] and 0 <= rect[1] - area[1] < area[3]


def _without(document: Pixels, rects: list[Rect]) -> Pixels:
    """Closing wipes out thin dark strokes and keeps the paper's colour."""
    blank, reach = document.copy(), max(3, max(document.shape) // 70) | 1
    closed = cv2.morphologyEx(document, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    paper = cv2.blur(closed, (reach, reach))
    for left, top, width, height in rects:
        window = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        blank[window] = paper[window]
    return blank


def _write_value(canvas: Pixels, rng: Random, line: _Line) -> None:
    left, top, width, height = line.rect
    alphabet = rng.choice([ascii_uppercase, digits])
    length = max(1, round(width / height * rng.uniform(0.8, 1.2)))
    glyphs = [lettering(character, 40, 1)[9:42] for character in rng.choices(alphabet, k=length)]
    mask = np.hstack(glyphs)
    size = (max(1, min(width, round(mask.shape[1] * height / len(mask)))), height)
    paint(canvas, resized(mask, size), line.ink, (left, top))


def _paste_portrait(canvas: Pixels, face: Pixels, rect: Rect) -> None:
    left, top, width, height = rect
    old = canvas[max(top, 0) : top + height, max(left, 0) : left + width]
    if np.ptp(old, axis=2).mean() < 22:  # a design with a grey portrait has it for every holder
        face = colourless(face)
    edge = max(1, width // 50)
    mask = np.zeros((height, width), np.uint8)
    mask[edge:-edge, edge:-edge] = 255
    blend(canvas, face, blurred(mask, edge / 2), (left, top))
