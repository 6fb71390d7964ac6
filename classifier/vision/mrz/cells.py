"""The network looks at one character's place, and says what is there and where exactly it lies."""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.mrz.formats import SYMBOLS
from classifier.vision.runtime import bundled
from idcurate.core.geometry import Pixels

Floats = NDArray[np.floating[Any]]

WEIGHTS = Path(__file__).with_name("network.onnx")
# Of the network's input: its side, and both the pitch and a capital's height in it.
SIDE, UNIT = 24, 14
# The class after SYMBOLS: blank, hidden, upside down or not of a zone.
OTHER = len(SYMBOLS)
# A picture is halved until the pitch is under this many pixels, so that sampling misses no stroke.
COARSEST_PITCH = 23
# It learned from characters that are far more spoiled and misplaced than those it then sees.
SHARPNESS = 1.4
_TICKS = (np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2) / UNIT


class Frames(NamedTuple):
    """A row of x and y for each place. `steps` lead to the next, and `downs` are a capital high."""

    centres: Floats
    steps: Floats
    downs: Floats

    def corrected(self, corrections: Floats) -> "Frames":
        across, down, taller, slant = np.hsplit(corrections, 4)
        centres = self.centres + across * self.steps + down * self.downs
        return Frames(centres, self.steps, np.exp(taller) * (self.downs + slant * self.steps))


class Seen(NamedTuple):
    # A column for each of SYMBOLS. What a row lacks of 1 is OTHER's.
    probabilities: Floats
    frames: Frames

    @property
    def presence(self) -> Floats:
        return np.asarray(self.probabilities.sum(axis=1))

    @property
    def clarity(self) -> Floats:
        """A desk's grain can pass for some character, but seldom for one or two in particular."""
        return np.asarray(np.sort(self.probabilities, axis=1)[:, -2:].sum(axis=1))


class Page:
    """A grey picture that is looked at in places."""

    def __init__(self, gray: Pixels) -> None:
        self.size, self._levels = gray.shape[::-1], [gray]

    def level(self, number: int) -> Pixels:
        while len(self._levels) <= number:
            halved = cv2.resize(self._levels[-1], None, None, 0.5, 0.5, cv2.INTER_AREA)
            self._levels.append(np.asarray(halved, np.uint8))
        return self._levels[number]

    def shows(self, points: Floats) -> NDArray[np.bool_]:
        return np.asarray(((points >= 0) & (points < self.size)).all(axis=-1))

    def look(self, frames: Frames) -> Seen:
        pitches = np.linalg.norm(frames.steps, axis=1)
        levels = np.ceil(np.log2(pitches / COARSEST_PITCH + 1e-9)).clip(0, 4).astype(int)
        views = np.empty((len(levels), SIDE, SIDE), np.uint8)
        for number in np.unique(levels).tolist():
            centres, steps, downs = (part[levels == number] / 2**number for part in frames)
            own = Frames(centres - 0.5 + 0.5 / 2**number, steps, downs)
            views[levels == number] = cut_out(self.level(number), own)
        [outputs] = bundled(WEIGHTS).batch_outputs(normalised(views))
        scores, corrections = np.hsplit(outputs, [OTHER + 1])
        odds = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
        shares = odds[:, :OTHER] / odds.sum(axis=1, keepdims=True)
        return Seen(shares * self.shows(frames.centres)[:, None], frames.corrected(corrections))


def cut_out(gray: Pixels, frames: Frames) -> Pixels:
    centres, steps, downs = (np.asarray(part, np.float32).T[..., None, None] for part in frames)
    x, y = (centres + steps * _TICKS + downs * _TICKS[:, None]).reshape(2, -1, SIDE * SIDE)
    views = cv2.remap(gray, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return np.asarray(views, np.uint8).reshape(-1, SIDE, SIDE)


def normalised(views: Pixels) -> Floats:
    levels = views[..., None].astype(np.float32)
    levels -= levels.mean(axis=(1, 2), keepdims=True)
    return np.asarray(levels / (levels.std(axis=(1, 2), keepdims=True) + 3))
