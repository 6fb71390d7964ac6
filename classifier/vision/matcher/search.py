"""Find the catalog keypoints that are most like a picture's."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.base import Base, Integers
from classifier.vision.matcher.codebook import PROBES
from classifier.vision.matcher.keypoints import Floats, Keypoints

NEIGHBOURS = 8


class Pairs(NamedTuple):
    """Keypoints that look alike, one pair a row."""

    references: Integers
    stored: Floats  # frames in the reference
    seen: Floats  # frames in the picture
    weights: Floats

    def only(self, kept: NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.references[kept], self.stored[kept], self.seen[kept], self.weights[kept])


class Search:
    """Searches the allowed references of a base and never sees the others."""

    def __init__(self, base: Base, allowed: Container[int]) -> None:
        self.base = base
        self._settings: Any = None
        kept = np.array([reference in allowed for reference in base.ids.tolist()], bool)
        if not kept.all():
            # FAISS holds bare pointers to the bits and the selector, so they are kept here.
            self._bits = np.packbits(np.repeat(kept, np.diff(base.starts)), bitorder="little")
            self._selector = faiss.IDSelectorBitmap(len(self._bits), faiss.swig_ptr(self._bits))
            self._settings = faiss.SearchParametersIVF()
            self._settings.sel, self._settings.nprobe = self._selector, PROBES

    def nearest(self, descriptors: Floats) -> tuple[Floats, Integers]:
        distances, rows = self.base.index.search(descriptors, NEIGHBOURS, params=self._settings)
        return np.where(rows < 0, np.float32("inf"), np.sqrt(np.abs(distances))), rows


def find_pairs(searches: Sequence[Search], keypoints: Keypoints) -> Pairs | None:
    """Each pair weighs as much as it is nearer than its keypoint's last neighbour."""
    searches = [search for search in searches if search.base.index.ntotal]
    if not searches or not len(keypoints.frames):
        return None
    descriptors = keypoints.descriptors.astype(np.float32)
    found = [search.nearest(descriptors) for search in searches]
    merged = np.sort(np.hstack([distances for distances, _ in found]))[:, :NEIGHBOURS]
    last = np.where(np.isfinite(merged), merged, 0).max(axis=1, keepdims=True)
    # A narrow search may find only one or two neighbours, and those count too.
    last[np.isinf(merged[:, -1])] *= 1.1
    parts = []
    for search, (distances, rows) in zip(searches, found, strict=True):
        near = distances < last
        base, kept = search.base, rows[near]
        owners = base.ids[np.searchsorted(base.starts, kept, "right") - 1]
        seen = keypoints.frames[np.nonzero(near)[0]]
        stored = base.frames[kept].astype(np.float32)
        parts.append(Pairs(owners, stored, seen, (last - distances)[near]))
    pairs = Pairs(*(np.concatenate(column) for column in zip(*parts, strict=True)))
    return pairs if len(pairs.weights) else None
