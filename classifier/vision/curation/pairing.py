"""Choose the few pairs of scans that are worth comparing pixel by pixel."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from classifier.vision.curation.fingerprints import Prints, document_turns, photo_turns, unit
from classifier.vision.curation.neighbours import Nearest, Rows, nearest
from classifier.vision.curation.shots import Floats

# Cosines from which two prints may be of one photo, one holder and one design.
SAME_PHOTO, SAME_CROP, SAME_STRAY, SAME_HOLDER, SAME_DESIGN = 0.998, 0.99, 0.85, 0.42, 0.5
SAME_UNKNOWN_HOLDER = 0.9  # unknown scans are of many designs, which cannot all be subtracted
MOST_HABITS, SCANS_PER_HABIT, HABIT_SAMPLE = 16, 10, 1000
MOST_MISSES = 3

Pair = tuple[int, int]


class Heap(NamedTuple):
    """A row per scan. `designs` are the likeliest, and 0 where there is none."""

    photos: Prints
    documents: Prints
    designs: NDArray[np.int64]
    is_new: NDArray[np.bool_]

    def blocks(self) -> Iterator[Rows]:
        """The rows of each design that has a new scan, and another to compare it with."""
        order = np.argsort(self.designs, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(self.designs[order])) + 1):
            if len(rows) > 1 and self.is_new[rows].any():
                yield rows


def likely_pairs(heap: Heap) -> tuple[list[Pair], Nearest]:
    """Pairs with a new scan in them, and for each row that is new the most alike document."""
    new = np.flatnonzero(heap.is_new)
    photos = nearest(heap.photos, photo_turns(heap.photos[new]), new, 256, 2)
    crops = nearest(heap.documents, document_turns(heap.documents[new]), new, 256, 2)
    pairs = {*_pairs(new, photos, SAME_PHOTO), *_pairs(new, crops, SAME_CROP)}
    # One of these two may have a wrong label, and then they never meet within a design.
    strays = np.where(heap.designs[new] != heap.designs[crops.rows], crops.cosines, -1)
    pairs |= {*_pairs(new, crops._replace(cosines=strays), SAME_STRAY)}
    for rows in heap.blocks():
        own, holders = np.flatnonzero(heap.is_new[rows]), _holders(heap.documents[rows])
        found = nearest(holders, [holders[own]], own, 512, 6)
        least = SAME_HOLDER if heap.designs[rows[0]] else SAME_UNKNOWN_HOLDER
        pairs |= {*_pairs(rows[own], found._replace(rows=rows[found.rows]), least)}
    closest = Nearest(np.arange(len(heap.is_new)), np.zeros(len(heap.is_new), np.float32))
    closest.rows[new], closest.cosines[new] = crops
    return sorted(pairs), closest


def closest_in_group(closest: Nearest, groups: DisjointSet) -> set[Pair]:
    """A tilted copy may have joined its group through another photo than its original."""
    everyone = np.arange(len(closest.rows))
    return {pair for pair in _pairs(everyone, closest, SAME_DESIGN) if groups.connected(*pair)}


def gather(
    heap: Heap,
    rows: Rows,
    closeness: Floats,
    groups: DisjointSet,
    relate: Callable[[int, int], str | None],
) -> Iterator[tuple[int, int, str]]:
    """Within one design, let each group take in the scans nearest to it until one is a stranger.

    Among many frames of one document none stands out, so `likely_pairs` leaves them in pieces.
    """
    prints = unit(heap.documents[rows])
    new = rows[heap.is_new[rows]].tolist()
    grown: set[int] = set()
    misses = 0
    for row in sorted(new, key=lambda row: (groups.subset_size(row) == 1, -closeness[row])):
        if groups[row] in grown:
            continue
        cosines = (prints @ unit(np.array(document_turns(heap.documents[row]))).T).max(axis=1)
        alike = np.flatnonzero(cosines > SAME_DESIGN)
        for other in map(int, rows[alike[np.argsort(-cosines[alike])]]):
            if not groups.connected(row, other):
                if not (kind := relate(row, other)):
                    break
                groups.merge(row, other)
                yield row, other, kind
        grown.add(groups[row])
        misses += groups.subset_size(row) == 1
        if misses == MOST_MISSES:
            return


def _pairs(askers: Rows, found: Nearest, least: float) -> Iterator[Pair]:
    close = found.cosines > least
    for one, other in zip(askers[close].tolist(), found.rows[close].tolist(), strict=True):
        yield min(one, other), max(one, other)


def _holders(prints: Prints) -> Floats:
    """What is left of one design's prints without the design.

    Its habits go too: the few ways in which all its scans vary, such as blur, version and side.
    """
    rest = unit(prints)
    rest -= rest.mean(axis=0)
    sample = rest[:: len(rest) // HABIT_SAMPLE + 1]
    count = min(MOST_HABITS, len(rest) // SCANS_PER_HABIT)
    habits = np.random.default_rng(0).standard_normal((rest.shape[1], count), "f4")
    for _ in range(4):
        habits = np.linalg.qr(sample.T @ (sample @ habits))[0].astype(np.float32)
    rest -= rest @ habits @ habits.T
    return rest
