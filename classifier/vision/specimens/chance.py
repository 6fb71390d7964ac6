"""Seeded randomness: streams, invented words and noise."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]

ONSETS = [*"bdfhkllmmnrrsstv", "br", "dr", "kr", "st", "th", "tr"]
VOWELS = "aaeeiioou"
CODAS = ["", "", "", "l", "n", "r", "s"]


def stream(*key: object) -> Random:
    """One stream per key, so that a change to one part leaves the others as they were."""
    return Random(repr([str(part) for part in key]))


def array_stream(rng: Random) -> np.random.Generator:
    return np.random.default_rng(rng.getrandbits(64))


def word(rng: Random, syllables: int = 2) -> str:
    opening = "".join(rng.choice(ONSETS) + rng.choice(VOWELS) for _ in range(syllables))
    return opening + rng.choice(CODAS)


def sentence(rng: Random, words: int) -> str:
    return " ".join(word(rng, rng.randint(1, 3)) for _ in range(words)).capitalize()


def clouds(rng: Random, size: tuple[int, int], cells: tuple[int, int]) -> Field:
    """Smooth noise of about unit spread, with `cells` bumps across and down."""
    coarse = array_stream(rng).standard_normal(cells[::-1], np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC))
