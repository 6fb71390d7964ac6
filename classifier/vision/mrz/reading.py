"""From a picture to the text of its machine-readable zone."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from classifier.vision.matcher.threads import one_thread
from classifier.vision.mrz.cells import Floats, Page, Seen
from classifier.vision.mrz.decoding import Decoded, decode
from classifier.vision.mrz.formats import FORMATS, Format
from classifier.vision.mrz.lines import MARGIN, PRESENT, block_around, likely_starts
from classifier.vision.mrz.runs import find_runs
from idcurate.core.geometry import Decodable, reduced

# Change this with the weights or with anything that reading does.
VERSION = "cells-1"
USUAL_SIDE, SMALLEST_SIDE = 1150, 700  # at least, and under twice this
MOST_RUNS, MOST_STARTS = 8, 3
# Of a place, for it not to count as hidden.
LEAST_PRESENCE = 0.35


def read_zone(picture: Decodable) -> Decoded | None:
    """None where there is no zone, or it is not all to be seen."""
    found = []
    with one_thread():
        for decoded in _attempts(picture):
            found.append(decoded)
            if decoded.valid:
                break
    return _best(found)


def _best(readings: Iterable[Decoded]) -> Decoded | None:
    return max(readings, key=lambda each: (each.valid, each.score), default=None)


def _attempts(picture: Decodable) -> Iterator[Decoded]:
    for page, level in _views(picture):
        runs = [run * 2**level for run in find_runs(page.level(level))[:MOST_RUNS]]
        read = np.empty((0, 2))
        for start in likely_starts(page, runs)[:MOST_STARTS]:
            middle, step = (part[len(part) // 2] for part in start[:2])
            if (np.abs(read - middle).sum(axis=1) < np.abs(step).sum()).any():
                continue
            block = block_around(page, start)
            if len(block) > 1:
                read = np.vstack([read, *(line.frames.centres for line in block)])
            if decoded := _best(_decoded(page, block)):
                yield decoded


def _views(picture: Decodable) -> Iterator[tuple[Page, int]]:
    """With the level to search on: for large characters first, which is quickest."""
    page = _page(picture, USUAL_SIDE)
    if max(page.size) >= 2 * SMALLEST_SIDE:
        yield page, 1
    yield page, 0
    if max(picture.size) > 1.9 * max(page.size):
        yield _page(picture, 1.9 * max(page.size)), 0


def _page(picture: Decodable, least_side: float) -> Page:
    """By its brightest colour, in which patterns and stamps fade and black ink does not."""
    red, green, blue = cv2.split(reduced(picture, least_side))
    return Page(np.asarray(cv2.max(cv2.max(red, green), blue), np.uint8))


def _decoded(page: Page, block: list[Seen]) -> Iterator[Decoded]:
    for format in FORMATS:
        for top in range(len(block) - format.height + 1):
            rows = [_whole(page, line, format) for line in block[top : top + format.height]]
            whole = [row for row in rows if row is not None]
            if len(whole) == len(rows) and (decoded := decode(format, np.vstack(whole))):
                yield decoded


def _whole(page: Page, line: Seen, format: Format) -> Floats | None:
    """Its places' probabilities, if it is a whole line of this format."""
    presence, width = line.presence, format.width
    # A speck or the page's edge beside it may pass for a character.
    if not 0 <= len(presence) - 2 * MARGIN - width + 1 <= 4:
        return None
    start = int(np.convolve(np.log(presence + 1e-3), np.ones(width), "valid").argmax())
    own, end = slice(start, start + width), start + width
    beside = np.concatenate([presence[max(0, start - 1) : start], presence[end : end + 1]])
    if presence[own].min() < LEAST_PRESENCE or (beside > max(PRESENT, presence[own].min())).any():
        return None
    # With its end cut off, an MRV-A would pass all the checks of an MRV-B.
    if format.name == "MRV-B" and not page.shows(line.frames.centres[end : end + 1]).any():
        return None
    return line.probabilities[own]
