"""The classification head in NumPy: its first estimate, its file and its answers."""

import io
from dataclasses import dataclass, fields
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from classifier.vision.cnn.examples import Examples
from idcurate.core.errors import StoppedError

Floats = NDArray[np.float32]

FORMAT = 1
MIN_SHRINKAGE = 0.15
SHRINKAGE_EXAMPLES = 600  # with this many, the measured covariance counts for half
TINY = 1e-12


@dataclass(frozen=True)
class Head:
    """Compares a whitened embedding with each class's prototype, by cosine.

    A softmax shares the probability among the classes. The best cosine decides how much there is
    to share: half at `threshold`, and next to none for something that resembles no class.
    """

    centre: Floats  # (width,)
    whitening: Floats  # (width, width)
    prototypes: Floats  # (width, classes): unit columns, or zero for a class with no example
    sharpness: float = 40.0
    threshold: float = 0.5
    steepness: float = 16.0

    def directions(self, embeddings: NDArray[np.floating[Any]]) -> Floats:
        whitened = (np.asarray(embeddings, np.float32) - self.centre) @ self.whitening
        return np.asarray(whitened / (np.linalg.norm(whitened, axis=1, keepdims=True) + TINY))

    def probabilities(self, embeddings: NDArray[np.floating[Any]]) -> Floats:
        """Rows by classes. What a row lacks of 1 is the probability of "none of these"."""
        cosines = self.directions(embeddings) @ self.prototypes
        best = cosines.max(axis=1, keepdims=True)
        shares = np.exp(self.sharpness * (cosines - best))
        known = 1 / (1 + np.exp(self.steepness * (self.threshold - best)))
        return np.asarray(known * shares / shares.sum(axis=1, keepdims=True), np.float32)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, format=FORMAT, **vars(self))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
                if arrays["format"] != FORMAT:
                    raise StoppedError("This model is from another version. Train it again.")
                return cls(*(arrays[field.name][()] for field in fields(cls)))
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise StoppedError("This model's file is damaged. Train it again.") from error


def discriminant_head(examples: Examples, class_count: int) -> Head:
    """Shrinkage LDA: whiten away what varies within a class, and take the class means."""
    sums = np.zeros((class_count, examples.embeddings.shape[1]), np.float32)
    for chunk in examples.chunks():
        np.add.at(sums, chunk.classes, chunk.embeddings * chunk.weights[:, None])
    totals = np.bincount(examples.classes, examples.weights, class_count)
    seen = totals > 0
    means = np.asarray(sums / np.maximum(totals, 1)[:, None], np.float32)
    # The 1 draws the centre towards zero, or two look-alike classes would cancel each other out.
    centre = means.sum(axis=0) / np.float32(seen.sum() + 1)
    whitening = _whitening(examples, means, freedom=len(examples) - int(seen.sum()))
    directions = Head(centre, whitening, means[:0]).directions(means)
    return Head(centre, whitening, np.ascontiguousarray(directions.T * seen))


def _whitening(examples: Examples, means: Floats, freedom: int) -> Floats:
    covariance = np.zeros((means.shape[1], means.shape[1]))
    for chunk in examples.chunks():
        residuals = (chunk.embeddings - means[chunk.classes]) * np.sqrt(chunk.weights)[:, None]
        covariance += residuals.T @ residuals
    covariance /= examples.weights.sum()
    variances = covariance.diagonal()
    spread = np.sqrt(variances + variances.mean() * (0.05 + 10 / (freedom + 1)) + TINY)
    shrinkage = max(MIN_SHRINKAGE, SHRINKAGE_EXAMPLES / (SHRINKAGE_EXAMPLES + freedom))
    shrunk = (1 - shrinkage) * covariance / np.outer(spread, spread)
    shrunk += shrinkage * np.eye(len(spread))
    return np.asarray((np.linalg.inv(np.linalg.cholesky(shrunk)) / spread).T, np.float32, "C")
