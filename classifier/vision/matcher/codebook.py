"""Train the empty FAISS index that descriptors are filed in."""

from collections.abc import Iterable
from typing import Any

import faiss
import numpy as np

from classifier.vision.matcher.keypoints import DIMENSIONS, Floats
from idcurate.core.geometry import Pixels

FaissIndex = Any

REDUCED = 64
LIST_LENGTH, PROBES = 256, 4
SAMPLES_PER_LIST = 16
# Under this many descriptors there is too little to train on, and exact search is quick.
EXACT_LIMIT = 2_000


def train_codebook(count: int, batches: Iterable[Pixels]) -> FaissIndex:
    """An empty index that suits these `count` descriptors, of which only a sample is held.

    The number of lists grows with the catalog and they are found through a tree of two levels, so
    a search costs about the same whatever the catalog's size.
    """
    if count < EXACT_LIMIT:
        return faiss.IndexFlatL2(DIMENSIONS)
    lists = count // LIST_LENGTH
    sample = _sample(count, batches, max(EXACT_LIMIT, lists * SAMPLES_PER_LIST))
    reduction = faiss.PCAMatrix(DIMENSIONS, REDUCED, 0.0, True)
    reduction.train(sample[:20_000].astype(np.float32))
    reduced = np.empty((len(sample), REDUCED), np.float32)
    parts = len(sample) // 50_000 + 1
    for part, into in zip(
        np.array_split(sample, parts), np.array_split(reduced, parts), strict=True
    ):
        into[:] = reduction.apply(part.astype(np.float32))
    tree = _tree(reduced, lists)
    index = faiss.IndexIVFPQFastScan(tree, REDUCED, tree.ntotal, REDUCED // 2, 4)
    index.pq.cp.niter, index.pq.cp.max_points_per_centroid = 8, 128
    index.train(reduced[:10_000])
    index.nprobe = PROBES
    return faiss.IndexPreTransform(reduction, index)


def _sample(count: int, batches: Iterable[Pixels], wanted: int) -> Pixels:
    chance, is_drawn = np.random.default_rng(0), np.zeros(count, bool)
    is_drawn[chance.choice(count, wanted, replace=False)] = True
    parts = []
    for batch in batches:
        parts.append(batch[is_drawn[: len(batch)]])
        is_drawn = is_drawn[len(batch) :]
    sample = np.vstack(parts)
    chance.shuffle(sample)
    return sample


def _tree(sample: Floats, leaves: int) -> FaissIndex:
    branches = faiss.IndexFlatL2(REDUCED)
    branches.add(_centres(sample, round((2 * leaves) ** 0.5)))
    nearest = branches.assign(sample, 1).ravel()
    groups = (sample[nearest == branch] for branch in np.unique(nearest))
    tree = faiss.IndexIVFFlat(branches, REDUCED, branches.ntotal)
    tree.add(np.vstack([_centres(rows, len(rows) * leaves // len(sample)) for rows in groups]))
    tree.nprobe = 3
    return tree


def _centres(sample: Floats, count: int) -> Floats:
    kmeans = faiss.Kmeans(REDUCED, max(1, count), niter=6, min_points_per_centroid=1)
    kmeans.train(sample)
    return np.asarray(kmeans.centroids)
