"""Labelled embeddings, as they are handed to the training process."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

SCAN_WEIGHT = 4  # a checked scan shows what real ones look like; a made-up example guesses
SCAN_BUDGET = 40_000
MIN_SCANS_PER_CLASS = 20
CHUNK_ROWS = 4096


@dataclass(frozen=True)
class Examples:
    """One row each. `made_up` marks those from a reference rather than a checked scan."""

    embeddings: NDArray[np.floating[Any]]
    classes: NDArray[np.integer[Any]]
    made_up: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(self.embeddings[rows], self.classes[rows], self.made_up[rows])

    @property
    def weights(self) -> NDArray[np.float32]:
        return np.where(self.made_up, 1, SCAN_WEIGHT).astype(np.float32)

    def chunks(self) -> Iterator[Self]:
        return (self[start : start + CHUNK_ROWS] for start in range(0, len(self), CHUNK_ROWS))

    def thinned(self, seed: int, budget: int = SCAN_BUDGET) -> Self:
        """All made-up examples and about `budget` scans. The commonest classes give way."""
        scans = np.random.default_rng(seed).permutation(np.flatnonzero(~self.made_up))
        if len(scans) <= budget:
            return self
        scans = scans[np.argsort(self.classes[scans], kind="stable")]
        classes = self.classes[scans]
        place_in_class = np.arange(len(scans)) - np.searchsorted(classes, classes)
        quota = max(MIN_SCANS_PER_CLASS, np.sort(place_in_class)[budget])
        keep = self.made_up.copy()
        keep[scans[place_in_class < quota]] = True
        return self[keep]

    def save(self, path: Path) -> None:
        np.savez(path, embeddings=self.embeddings, classes=self.classes, made_up=self.made_up)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)
