"""Labelled embeddings and pictures, as they are handed to the training process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels

SCAN_WEIGHT = 4  # a checked scan shows what real ones look like; a made-up example guesses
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

    def save(self, path: Path) -> None:
        np.savez(path, embeddings=self.embeddings, classes=self.classes, made_up=self.made_up)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


@dataclass(frozen=True)
class Pictures:
    """Crops of one shape and their classes, in a file that is read a batch at a time."""

    path: Path
    shape: NDArray[np.int64]
    classes: NDArray[np.int64]

    @classmethod
    def write(cls, path: Path, labelled: Iterable[tuple[Pixels, int]]) -> Self:
        shape, classes = [0], []
        with path.open("wb") as file:
            for crop, each in labelled:
                file.write(crop.tobytes())
                shape = list(crop.shape)
                classes.append(each)
        np.savez(path.with_suffix(".npz"), shape=shape, classes=np.array(classes, np.int64))
        return cls.load(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path.with_suffix(".npz")) as arrays:
            return cls(path, **arrays)

    @classmethod
    def both_in(cls, folder: Path) -> list[Self]:
        return [cls.load(folder / name) for name in ("training", "validation")]

    def crops(self, rows: Iterable[int]) -> Pixels:
        size = int(self.shape.prod())
        flat = [np.fromfile(self.path, np.uint8, size, offset=int(row) * size) for row in rows]
        return np.reshape(flat, (-1, *self.shape))


def rows_within(budget: int, classes: NDArray[np.int64], seed: int) -> NDArray[np.intp]:
    """About `budget` rows, in order. The commonest classes give way."""
    rows = np.random.default_rng(seed).permutation(len(classes))
    if len(rows) > budget:
        rows = rows[np.argsort(classes[rows], kind="stable")]
        place_in_class = np.arange(len(rows)) - np.searchsorted(classes[rows], classes[rows])
        rows = rows[place_in_class < max(MIN_SCANS_PER_CLASS, np.sort(place_in_class)[budget])]
    return np.sort(rows)
