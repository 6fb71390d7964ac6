"""A picture's SIFT descriptors as one vector: bag of words, VLAD or Fisher (Sicre et al.)."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import faiss
import numpy as np

from classifier.vision.papers.arrays import Array, Arrays, Floats, unit
from idcurate.core.geometry import Pixels

REDUCED = 64
ROUNDS = 6
MIXTURE_ROUNDS = 15
LEAST_VARIANCE = 1e-4


@dataclass(frozen=True)
class Encoding(ABC):
    words: int

    @property
    def sample_size(self) -> int:
        """How many descriptors `fit` should get."""
        return max(25_000, 5 * self.words)

    def fit(self, descriptors: Pixels, seed: int) -> Arrays:
        """The PCA and the vocabulary. Too few descriptors are repeated, so the length holds."""
        from sklearn.decomposition import PCA

        rows = max(len(descriptors), self.words, 2 * REDUCED)
        roots = root_sift(np.resize(descriptors, (rows, descriptors.shape[1])))
        pca = PCA(REDUCED, svd_solver="covariance_eigh").fit(roots)
        reduction = {"mean": pca.mean_, "axes": pca.components_}
        return {**reduction, **self._vocabulary(_reduced(reduction, roots), seed)}

    def encode(self, fitted: Arrays, descriptors: Pixels) -> Floats:
        """Power and L2 normalised; zeros for a picture that has no descriptors."""
        if not len(descriptors):
            return np.zeros(self.dimensions, np.float32)
        pooled = self._pooled(fitted, _reduced(fitted, root_sift(descriptors))).ravel()
        return unit(np.sign(pooled) * np.sqrt(np.abs(pooled)))

    @property
    @abstractmethod
    def dimensions(self) -> int: ...

    @abstractmethod
    def _pooled(self, fitted: Arrays, points: Floats) -> Array: ...

    def _vocabulary(self, points: Floats, seed: int) -> Arrays:
        kmeans = faiss.Kmeans(
            REDUCED, self.words, niter=ROUNDS, seed=seed % 2**31, min_points_per_centroid=1
        )
        kmeans.train(points)
        return {"words": np.asarray(kmeans.centroids)}


class BagOfWords(Encoding):
    @property
    def dimensions(self) -> int:
        return self.words

    def _pooled(self, fitted: Arrays, points: Floats) -> Array:
        return np.bincount(_nearest_words(fitted, points), minlength=self.words)


class Vlad(Encoding):
    @property
    def dimensions(self) -> int:
        return self.words * REDUCED

    def _pooled(self, fitted: Arrays, points: Floats) -> Array:
        nearest, sums = _nearest_words(fitted, points), np.zeros_like(fitted["words"])
        np.add.at(sums, nearest, points - fitted["words"][nearest])
        return sums


class Fisher(Encoding):
    @property
    def dimensions(self) -> int:
        return 2 * self.words * REDUCED

    def _vocabulary(self, points: Floats, seed: int) -> Arrays:
        from sklearn.exceptions import ConvergenceWarning

        mixture = self._mixture(
            weights_init=np.full(self.words, 1 / self.words),
            means_init=super()._vocabulary(points, seed)["words"],
            precisions_init=np.tile(2 / (points.var(axis=0) + LEAST_VARIANCE), (self.words, 1)),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(points.astype(np.float64))
        parts = {"words": mixture.means_, "variances": mixture.covariances_}
        return {**parts, "shares": mixture.weights_}

    def _pooled(self, fitted: Arrays, points: Floats) -> Array:
        from skimage.feature import fisher_vector

        mixture = self._mixture()
        mixture.weights_, mixture.means_ = fitted["shares"], fitted["words"]
        mixture.covariances_ = fitted["variances"]
        mixture.precisions_cholesky_ = fitted["variances"] ** -0.5
        # scikit-image puts the weights' gradient first, which the paper leaves out, and gives
        # that of the variances the other sign.
        of_means, of_variances = fisher_vector(points, mixture)[self.words :].reshape(2, -1)
        return np.stack([of_means, -of_variances])

    def _mixture(self, **start: Array) -> Any:
        from sklearn.mixture import GaussianMixture

        return GaussianMixture(
            self.words,
            covariance_type="diag",
            reg_covar=LEAST_VARIANCE,
            max_iter=MIXTURE_ROUNDS,
            **start,
        )


def root_sift(descriptors: Pixels) -> Floats:
    rows = descriptors.astype(np.float32)
    return np.asarray(np.sqrt(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)))


def _reduced(fitted: Arrays, roots: Floats) -> Floats:
    return np.asarray((roots - fitted["mean"]) @ fitted["axes"].T, np.float32)


def _nearest_words(fitted: Arrays, points: Floats) -> Array:
    from scipy.cluster.vq import vq  # among 10,000 words, nearly twice as quick as FAISS

    return np.asarray(vq(points, fitted["words"], check_finite=False)[0])
