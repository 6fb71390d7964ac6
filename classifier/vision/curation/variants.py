"""Split aligned scans of look-alike designs by the place where they differ.

A holder's name differs in as many ways as there are holders. An emblem that a later version has
changed differs in exactly two: some scans all show one thing there, and the rest all another.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.vision.curation.fingerprints import Prints
from classifier.vision.curation.neighbours import Rows
from classifier.vision.curation.shots import Floats, shrunk

GRID, WINDOW, STRIDE, MARGIN = (128, 80), 14, 5, 2
TEXTURE_UNIT = 40
FEWEST_DOCUMENTS, MOST_DOCUMENTS = 3, 400
# The mean square between the two looks: at the least, and as a multiple of that within either.
LEAST_DIFFERENCE, LEAST_CLARITY = 0.65 * TEXTURE_UNIT**2, 8.0
# Hair comes in a few styles too. What is taken for a portrait may be none, so it is only doubted.
PORTRAIT_DOUBT = 3


class Divide(NamedTuple):
    clarity: float
    window: tuple[slice, slice]
    looks: Floats


def tell_apart(
    textures: Prints, documents: NDArray[np.int64], personal: NDArray[np.bool_]
) -> Iterator[Rows]:
    """The rows of each version. `textures` are of size GRID, and `personal` of any size."""
    distinct = np.unique(documents, return_index=True)[1][:MOST_DOCUMENTS]
    divide = clearest_divide(textures[distinct], personal)
    if divide is None or divide.clarity < LEAST_CLARITY:
        yield np.arange(len(textures))
        return
    seen = textures[:, *divide.window].reshape(len(textures), 1, -1)
    nearer = np.square(seen - divide.looks).sum(axis=2).argmin(axis=1)
    for rows in (np.flatnonzero(nearer == look) for look in range(2)):
        yield from (rows[part] for part in tell_apart(textures[rows], documents[rows], personal))


def clearest_divide(textures: Prints, personal: NDArray[np.bool_]) -> Divide | None:
    if len(textures) < 2 * FEWEST_DOCUMENTS:
        return None
    holders = shrunk(personal.astype(np.uint8), GRID)
    divides = []
    for top in range(MARGIN, GRID[1] - WINDOW - MARGIN + 1, STRIDE):
        for left in range(MARGIN, GRID[0] - WINDOW - MARGIN + 1, STRIDE):
            window = np.s_[top : top + WINDOW, left : left + WINDOW]
            patches = textures[:, *window].reshape(len(textures), -1).astype(np.float32)
            clarity, looks = _two_looks(patches)
            doubt = PORTRAIT_DOUBT if holders[window].mean() > 0.1 else 1
            divides.append(Divide(clarity / doubt, window, looks))
    return max(divides, key=lambda divide: divide.clarity)


def _two_looks(patches: Floats) -> tuple[float, Floats]:
    """Cut along the direction in which they vary most, where that leaves the tightest halves."""
    centred = patches - patches.mean(axis=0)
    direction = centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(6):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) + 1e-9
    order = np.argsort(centred @ direction)
    sizes = np.arange(1, len(order))
    gains = np.cumsum(centred[order] @ direction)[:-1] ** 2 / (sizes * sizes[::-1])
    halves = np.split(patches[order], [gains.argmax() + 1])
    looks = np.array([half.mean(axis=0) for half in halves])
    if min(map(len, halves)) < FEWEST_DOCUMENTS:
        return 0.0, looks
    spreads = [float(half.var(axis=0, ddof=1).mean()) for half in halves]
    chance = sum(spread / len(half) for spread, half in zip(spreads, halves, strict=True))
    difference = float(np.square(looks[0] - looks[1]).mean()) - chance
    return (difference / (max(spreads) + 1) if difference > LEAST_DIFFERENCE else 0.0), looks
