"""Short vectors that are alike for copies of a photo, and for photos of one document."""

import hashlib
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.vision.curation.shots import Floats, Shot, shrunk, texture

Prints = NDArray[np.int8]
Vectors = NDArray[Any]

PHOTO_GRID, DOCUMENT_GRID, MARGIN = (16, 16), (160, 100), 6
PHOTO_WIDTH, DOCUMENT_WIDTH = 256, 512


def photo_print(shot: Shot) -> Prints:
    """A thumbnail of the whole picture."""
    thumbnail = shrunk(shot.gray, PHOTO_GRID)
    return _packed((thumbnail - thumbnail.mean()).ravel())


def photo_turns(prints: Prints) -> list[Prints]:
    """Rows of photo prints, as they would be after each quarter turn."""
    grids = prints.reshape(-1, *PHOTO_GRID)
    return [np.rot90(grids, turn, (1, 2)).reshape(prints.shape) for turn in range(4)]


def document_print(shot: Shot) -> Prints:
    """A random projection of the document's print, which keeps distances.

    Its first half stays the same when the document is upside down, and the second changes sign.
    """
    inner = texture(shot.view, DOCUMENT_GRID)[MARGIN:-MARGIN, MARGIN:-MARGIN].ravel()
    top, bottom = inner[: len(inner) // 2], inner[::-1][: len(inner) // 2]
    slots, signs = _sketch(len(top))
    halves = [np.bincount(slots, signs * half) for half in (top + bottom, top - bottom)]
    return _packed(np.concatenate(halves, dtype=np.float32))


def document_turns(prints: Prints) -> list[Prints]:
    return [prints, prints * np.repeat(np.array([1, -1], np.int8), DOCUMENT_WIDTH // 2)]


def unit(rows: Vectors) -> Floats:
    values = rows.astype(np.float32)
    values /= np.linalg.norm(values, axis=-1, keepdims=True) + 1e-9
    return values


def _packed(values: Floats) -> Prints:
    # The 1 keeps the noise of a blank picture from being blown up.
    return np.asarray(np.round(values * 127 / max(np.abs(values).max(), 1)), np.int8)


@cache
def _sketch(length: int) -> tuple[NDArray[np.intp], Floats]:
    # Prints are stored, and NumPy does not promise the same random numbers in later versions.
    noise = np.frombuffer(hashlib.shake_128(b"print").digest(2 * length), np.uint8).reshape(2, -1)
    return noise[0].astype(np.intp), np.where(noise[1] & 1, 1, -1).astype(np.float32)
