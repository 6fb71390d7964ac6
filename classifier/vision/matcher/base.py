"""A searchable set of references: the base on disk, or the additions in memory."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import faiss
import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.codebook import FaissIndex, train_codebook
from classifier.vision.matcher.keypoints import DIMENSIONS
from classifier.vision.matcher.reference import ReferenceFeatures
from classifier.vision.matcher.threads import one_thread
from idcurate.core.geometry import Pixels

Integers = NDArray[np.int64]

FLAT_LIMIT = 100
BATCH = 65_536


@dataclass(frozen=True, eq=False)
class Base:
    """Reference `ids[n]` owns keypoints `starts[n]` up to `starts[n + 1]`, in index and frames."""

    ids: Integers
    starts: Integers
    frames: NDArray[np.float16]
    thumbnail_starts: Integers
    thumbnails: Pixels
    index: FaissIndex
    codebook: Pixels  # the index before anything was added, serialised

    @classmethod
    def load(cls, folder: Path) -> "Base":
        ids, starts, thumbnail_starts = np.load(folder / "references.npy")
        return cls(
            ids[1:],
            starts,
            _mapped(folder / "frames.bin", np.float16).reshape(-1, 4),
            thumbnail_starts,
            _mapped(folder / "thumbnails.bin", np.uint8),
            faiss.read_index(str(folder / "index.faiss")),
            _mapped(folder / "codebook.faiss", np.uint8),
        )

    @classmethod
    def in_memory(cls, features: Mapping[int, ReferenceFeatures], beside: "Base | None") -> "Base":
        """Sharing the codebook of `beside` saves training one and keeps distances comparable."""
        all_features = features.values()
        descriptors = np.vstack([one.keypoints.descriptors for one in all_features])
        with one_thread():
            if beside:
                index = faiss.deserialize_index(beside.codebook)
            else:
                index = train_codebook(len(descriptors), [descriptors])
            index.add(descriptors.astype(np.float32))
        return cls(
            np.array(list(features)),
            np.cumsum([0, *(len(one.keypoints.frames) for one in all_features)]),
            np.vstack([one.keypoints.frames for one in all_features]).astype(np.float16),
            np.cumsum([0, *(len(one.thumbnail) for one in all_features)]),
            np.frombuffer(b"".join(one.thumbnail for one in all_features), np.uint8),
            index,
            np.empty(0, np.uint8),
        )

    @cached_property
    def references(self) -> frozenset[int]:
        return frozenset(self._rows)

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {reference: row for row, reference in enumerate(self.ids.tolist())}

    def thumbnail(self, reference: int) -> bytes:
        row = self._rows[reference]
        start, end = self.thumbnail_starts[row : row + 2]
        return self.thumbnails[start:end].tobytes()


def build_base(features: Iterable[tuple[int, ReferenceFeatures]], folder: Path) -> None:
    """Write the files that `Base.load` reads. Descriptors wait on disk, so memory stays modest."""
    folder.mkdir(parents=True, exist_ok=True)
    table = [(0, 0, 0)]
    with (
        tempfile.TemporaryFile(dir=folder) as spool,
        (folder / "frames.bin").open("wb") as frames,
        (folder / "thumbnails.bin").open("wb") as thumbnails,
        # OpenMP's threads end with the thread that started them, which keeps a later fork safe.
        ThreadPoolExecutor(1) as aside,
    ):
        for reference, one in features:
            spool.write(one.keypoints.descriptors.tobytes())
            frames.write(one.keypoints.frames.astype(np.float16).tobytes())
            thumbnails.write(one.thumbnail)
            table.append((reference, spool.tell() // DIMENSIONS, thumbnails.tell()))
        with one_thread():
            index = train_codebook(table[-1][1], _batches(spool))
        faiss.write_index(index, str(folder / "codebook.faiss"))
        for descriptors in _batches(spool):
            aside.submit(index.add, descriptors.astype(np.float32)).result()
    faiss.write_index(index, str(folder / "index.faiss"))
    np.save(folder / "references.npy", np.array(table, np.int64).T)


def _batches(spool: IO[bytes]) -> Iterator[Pixels]:
    """Read and not mapped, because a mapped file would count as the worker's memory."""
    spool.seek(0)
    while batch := spool.read(BATCH * DIMENSIONS):
        yield np.frombuffer(batch, np.uint8).reshape(-1, DIMENSIONS)


def _mapped(path: Path, kind: type[np.generic]) -> NDArray[Any]:
    # An empty file cannot be mapped.
    return np.asarray(np.memmap(path, kind, "r")) if path.stat().st_size else np.empty(0, kind)
