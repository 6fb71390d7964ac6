"""Follow a line of a zone to its ends, and find the lines above and below it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.polynomial.polynomial import polyvander
from numpy.typing import NDArray

from classifier.vision.mrz.cells import Floats, Frames, Page, Seen

Places = NDArray[np.intp]

PRESENT = 0.5
SAMPLED = 6  # places of a run, to tell whether it is of a zone and which way up
LIKELY = 0.6  # their mean clarity
REACH, MARGIN, LONGEST, ROUNDS = 12, 2, 60, 5
# Where the next line may lie, in capitals' heights.
SPACINGS = np.array([1.5, 1.9, 2.3, 2.7, 3.1], np.float32)
SCALE = 20  # places, which keeps a curve's terms alike in size
SHORTEST_LINE, MOST_LINES = 26, 3


def likely_starts(page: Page, runs: Sequence[Floats]) -> list[Frames]:
    """The runs that read as characters, the right way up, the surest and longest first."""
    both_ways = [_along(run[::way]) for run in runs for way in (1, -1)]
    if not both_ways:
        return []
    samples = [_some(frames, SAMPLED) for frames in both_ways]
    clarity = page.look(_joined(samples)).clarity.reshape(-1, SAMPLED).mean(axis=1)
    merit = clarity + np.array([len(frames.centres) for frames in both_ways]) / 200
    return [both_ways[n] for n in np.argsort(-merit, kind="stable") if clarity[n] > LIKELY]


def block_around(page: Page, start: Frames) -> list[Seen]:
    """From the top down, each with some empty places at both ends."""
    first = _followed(page, start)
    if first is None:
        return []
    block = [first]
    for way in (-1, 1):
        for line in _further(page, first, way):
            block.insert(len(block) if way > 0 else 0, line)
            if len(block) > MOST_LINES:
                break
    return block


def _further(page: Page, line: Seen, way: int) -> Iterator[Seen]:
    while True:
        inner = Frames(*(part[MARGIN:-MARGIN] for part in line.frames))
        probes = _joined([_below(_some(inner, SAMPLED), way * each) for each in SPACINGS])
        seen = page.look(probes)
        clarity = seen.clarity.reshape(-1, SAMPLED)
        means = clarity.mean(axis=1)
        if means.max() < LIKELY:
            return
        nearest = int(np.argmax(means >= LIKELY))  # the widest spacing can reach the line after it
        best = nearest + int(means[nearest : nearest + 2].argmax())
        moves = (seen.frames.centres - probes.centres).reshape(-1, SAMPLED, 2)[best]
        centres, steps, downs = _below(inner, way * SPACINGS[best])
        moved = Frames(centres + np.median(moves[clarity[best] > PRESENT], axis=0), steps, downs)
        if (found := _followed(page, moved)) is None:
            return
        yield (line := found)


def _followed(page: Page, frames: Frames) -> Seen | None:
    """Each round fits a curve to the characters seen, and looks further along it."""
    frames, span = _smoothed(frames, np.arange(len(frames.centres)), MARGIN + 1), 0
    for number in range(ROUNDS):
        seen = page.look(frames)
        places = _clearest_stretch(seen.clarity)
        if len(places) < SAMPLED or places[-1] - places[0] > LONGEST:
            return None
        has_ends = places[0] >= MARGIN and places[-1] < len(frames.centres) - MARGIN
        is_short = np.ptp(places) < SHORTEST_LINE / 2
        if has_ends and (is_short or (number > 0 and np.ptp(places) == span)):
            break
        span = int(np.ptp(places))
        frames = _smoothed(seen.frames, places, MARGIN + 1 if has_ends else REACH)
    own = slice(max(0, places[0] - MARGIN), places[-1] + MARGIN + 1)
    kept = Seen(seen.probabilities[own], Frames(*(part[own] for part in seen.frames)))
    return kept if np.ptp(places) >= SHORTEST_LINE else None


def _clearest_stretch(clarity: Floats) -> Places:
    """Its characters. It bridges a gap only where more of them follow than the gap is wide."""
    totals = np.cumsum([0, *(clarity - LIKELY)])
    end = int(np.argmax(totals - np.minimum.accumulate(totals)))
    start = int(np.argmin(totals[: end + 1]))
    return start + np.flatnonzero(clarity[start:end] > PRESENT)


def _smoothed(frames: Frames, places: Places, reach: int) -> Frames:
    """Through these places, and `reach` beyond them. Pages bend, and perspective spreads them."""
    terms, middle = min(2 + len(places) // 13, 4), (places[0] + places[-1]) / 2
    known = polyvander((places - middle) / SCALE, terms - 1)
    wanted = polyvander(
        (np.arange(places[0] - reach, places[-1] + reach + 1) - middle) / SCALE, terms - 1
    )
    curve = np.linalg.lstsq(known, frames.centres[places])[0]
    slopes = wanted[:, :-1] @ (curve[1:] * np.arange(1, terms)[:, None]) / SCALE
    simple = min(terms - 1, 2)
    downs = wanted[:, :simple] @ np.linalg.lstsq(known[:, :simple], frames.downs[places])[0]
    return Frames(wanted @ curve, slopes, downs)


def _along(middles: Floats) -> Frames:
    """Until the network has seen them, characters are taken to be upright and square."""
    places = np.arange(len(middles))
    centres, steps, _ = _smoothed(Frames(middles, middles, middles), places, 0)
    return Frames(centres, steps, steps[:, ::-1] * np.array([-1, 1]))


def _below(frames: Frames, heights: float) -> Frames:
    return frames._replace(centres=frames.centres + heights * frames.downs.mean(axis=0))


def _some(frames: Frames, count: int) -> Frames:
    places = np.linspace(0, len(frames.centres) - 1, count).round().astype(int)
    return Frames(*(part[places] for part in frames))


def _joined(many: Sequence[Frames]) -> Frames:
    return Frames(*map(np.vstack, zip(*many, strict=True)))
