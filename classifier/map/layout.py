"""From embeddings to places on a square. Only a sample is laid out, so the cost stays linear."""

from collections.abc import Callable
from dataclasses import dataclass

import faiss
import numpy as np
from numpy.typing import NDArray
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from classifier.map.atlas import DIMENSIONS

SAMPLE = 3000
NEIGHBOURS = 6
# Neighbours farther than this from the nearest one, as a share of the map, lie on another island.
SAME_ISLAND = 0.03
# How far a scan lies from where its neighbours put it, for each unit of distance from the nearest.
SPREAD = np.random.default_rng(0).normal(0, 0.004, (DIMENSIONS, 2))
Floats = NDArray[np.float32]


def choose_sample(classes: NDArray[np.int64], size: int = SAMPLE) -> NDArray[np.intp]:
    """Indices, in order. Half are taken from each class in turn, so that rare ones get a place."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turn = np.empty(len(classes), np.intp)
    turn[by_class] = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
    spread = shuffled[np.argsort(turn[shuffled], kind="stable")][: size // 2]
    rest = shuffled[~np.isin(shuffled, spread)][: size - len(spread)]
    return np.sort(np.concatenate([spread, rest]))


def shortener(sample: Floats) -> Callable[[Floats], Floats]:
    """Turns rows of embeddings into unit rows of DIMENSIONS, whose product is their similarity."""
    sample = _unit(sample)
    mean = sample.mean(axis=0)
    axes = np.zeros((DIMENSIONS, sample.shape[1]), np.float32)
    count = min(DIMENSIONS, *sample.shape)
    with threadpool_limits(1):
        axes[:count] = randomized_svd(sample - mean, count, n_iter=3, random_state=0)[2]
    return lambda embeddings: _unit((_unit(embeddings) - mean) @ axes.T)


@dataclass(frozen=True)
class Layout:
    """The sample's short vectors, and their places from 0 to 1."""

    vectors: Floats
    places: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Layout":
        # The noise parts equal scans, on which t-SNE would divide by zero.
        noise = np.random.default_rng(0).normal(0, 0.01, (len(vectors), 2))
        places = (vectors[:, :2] + noise).astype(np.float32)
        if len(vectors) > NEIGHBOURS:
            perplexity = min(30, len(vectors) / 4)
            tsne = TSNE(perplexity=perplexity, init=places * 1e-3, max_iter=500, angle=0.7)
            with threadpool_limits(1):  # its threads wait for each other busily
                places = tsne.fit_transform(vectors)
        middle, extent = (places.max(axis=0) + places.min(axis=0)) / 2, np.ptp(places, axis=0).max()
        return cls(vectors, (places - middle) / max(extent, 1e-9) + 0.5)

    def place(self, vectors: Floats) -> Floats:
        """Among each one's nearest in the sample, and never in the sea between two islands."""
        distances, nearest = faiss.knn(vectors, self.vectors, min(NEIGHBOURS, len(self.vectors)))
        around = self.places[nearest]
        on_island = np.linalg.norm(around - around[:, :1], axis=2) < SAME_ISLAND
        weights = (on_island / (np.maximum(distances, 0) + 1e-6) ** 2)[..., None]
        among = (around * weights).sum(axis=1) / weights.sum(axis=1)
        # Or a whole class would hide under its one scan in the sample.
        return np.asarray(among + (vectors - self.vectors[nearest[:, 0]]) @ SPREAD, np.float32)


def _unit(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-9), np.float32)
