"""The classification head in NumPy: its first estimate, its file and its answers."""

import io
from dataclasses import dataclass, fields, replace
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
# Set on generated photos, to let in under 2% of those whose design is not in the catalog.
THRESHOLD_GAP = 0.36
THRESHOLD_RANGE = (0.45, 0.6)
TINY = 1e-12


@dataclass(frozen=True)
class Head:
    """Compares a whitened embedding with each class's prototype, by cosine.

    A softmax shares the probability among the classes. The best cosine decides how much there is
    to share: half at its threshold, and next to none for something that resembles no class.
    """

    centre: Floats  # (width,)
    whitening: Floats  # (width, width)
    prototypes: Floats  # (width, classes): unit columns, or zero for a class with no example
    thresholds: Floats  # (classes,)
    sharpness: float = 40.0
    steepness: float = 20.0

    def directions(self, embeddings: NDArray[np.floating[Any]]) -> Floats:
        return _unit_rows((np.asarray(embeddings, np.float32) - self.centre) @ self.whitening)

    def probabilities(self, embeddings: NDArray[np.floating[Any]]) -> Floats:
        """Rows by classes. What a row lacks of 1 is the probability of "none of these"."""
        cosines = self.directions(embeddings) @ self.prototypes
        shares = np.exp(self.sharpness * (cosines - cosines.max(axis=1, keepdims=True)))
        margin = (cosines - self.thresholds).max(axis=1, keepdims=True)
        known = 1 / (1 + np.exp(-self.steepness * margin))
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
    prototypes = _unit_rows((means - centre) @ whitening).T * seen
    head = Head(centre, whitening, prototypes, np.zeros(class_count, np.float32))
    return with_thresholds(head, examples)


def with_thresholds(head: Head, examples: Examples) -> Head:
    """Where a class's own examples lie close to its prototype, strangers come closer too."""
    class_count = len(head.thresholds)
    own = [
        (head.directions(chunk.embeddings) * head.prototypes.T[chunk.classes]).sum(axis=1)
        for chunk in examples.chunks()
    ]
    sums = np.bincount(examples.classes, np.concatenate(own) * examples.weights, class_count)
    typical = sums / np.maximum(np.bincount(examples.classes, examples.weights, class_count), 1)
    thresholds = np.clip(typical - THRESHOLD_GAP, *THRESHOLD_RANGE)
    return replace(head, thresholds=thresholds.astype(np.float32))


def _unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + TINY))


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
