"""Each query's nearest row, in time that grows as n log n.

Rows are halved along random directions until few are left, and those are compared exactly. A pair
that one such tree separates meets in another. It needs no training and no index to keep.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.vision.curation.fingerprints import Vectors, unit
from classifier.vision.curation.shots import Floats

Rows = NDArray[np.intp]
CHUNK = 2048


class Nearest(NamedTuple):
    """For each query. A cosine of -1 means that it met no row."""

    rows: Rows
    cosines: Floats


def nearest(base: Vectors, turns: list[Vectors], own: Rows, leaf: int, trees: int) -> Nearest:
    """`turns` hold the queries, each way that they may lie. `own` are their rows in `base`."""
    depth = 0 if len(base) <= leaf * trees else int(np.ceil(np.log2(len(base) / leaf)))
    trees = trees if depth else 1
    directions = np.random.default_rng(0).standard_normal((base.shape[1], trees * depth), "f4")
    places = _along(base, directions)
    queries, asker = np.concatenate(turns), np.tile(own, len(turns))
    asked = _along(queries, directions)
    rows = np.zeros((trees, len(queries)), np.intp)
    cosines = np.full(rows.shape, -1, np.float32)
    for tree in range(trees):
        levels = np.s_[:, tree * depth : (tree + 1) * depth]
        everything = np.arange(len(base)), np.arange(len(queries))
        for members, visitors in _leaves(places[levels], asked[levels], *everything):
            candidates = unit(base[members]).T
            for some in np.array_split(visitors, -(-len(visitors) // CHUNK)):
                table = unit(queries[some]) @ candidates
                table[asker[some, None] == members] = -1
                rows[tree, some], cosines[tree, some] = members[table.argmax(1)], table.max(1)
    best = cosines.reshape(-1, len(own)).argmax(axis=0) * len(own) + np.arange(len(own))
    return Nearest(rows.ravel()[best], cosines.ravel()[best])


def _along(rows: Vectors, directions: Floats) -> Floats:
    starts = range(0, len(rows), CHUNK)
    return np.concatenate([unit(rows[start : start + CHUNK]) @ directions for start in starts])


def _leaves(
    places: Floats, asked: Floats, members: Rows, visitors: Rows
) -> Iterator[tuple[Rows, Rows]]:
    if not len(visitors):
        return
    if not places.shape[1]:
        yield members, visitors
        return
    lower, upper = np.array_split(members[np.argsort(places[members, 0])], 2)
    is_lower = asked[visitors, 0] < (places[lower[-1], 0] + places[upper[0], 0]) / 2
    yield from _leaves(places[:, 1:], asked[:, 1:], lower, visitors[is_lower])
    yield from _leaves(places[:, 1:], asked[:, 1:], upper, visitors[~is_lower])
