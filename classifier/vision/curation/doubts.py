"""Labels that a network, fitted without their scans, takes to be wrong (confident learning)."""

import numpy as np
from cleanlab.count import get_confident_thresholds
from cleanlab.rank import get_normalized_margin_for_each_label
from numpy.typing import NDArray

from classifier.vision.cnn.examples import Examples
from classifier.vision.cnn.head import discriminant_head
from classifier.vision.curation.shots import Floats

FOLDS = 4
FEWEST_EXAMPLES = 3  # in the other folds; a class with fewer is not judged
SURE = 0.9  # as a share of the probability that a class usually gives its own scans

Integers = NDArray[np.int64]


class Judge:
    """A head for each fold, fitted on the other folds. A document's scans share a fold."""

    def __init__(self, embeddings: Floats, classes: Integers, folds: Integers, count: int) -> None:
        examples = Examples(embeddings, classes, np.zeros(len(classes), bool))
        others = [examples[folds != fold] for fold in range(FOLDS)]
        sizes = np.array([np.bincount(each.classes, minlength=count) for each in others])
        self._knows = sizes >= FEWEST_EXAMPLES
        self._heads = {
            fold: discriminant_head(each, count)
            for fold, each in enumerate(others)
            if self._knows[fold].sum() > 1
        }
        judged = self.can_judge(classes, folds)
        self._thresholds = np.ones(count)
        if judged.any():
            seen = self._probabilities(embeddings[judged], folds[judged])
            self._thresholds = get_confident_thresholds(classes[judged], seen)

    def can_judge(self, classes: Integers, folds: Integers) -> NDArray[np.bool_]:
        return np.asarray(self._knows[folds, classes] & np.isin(folds, list(self._heads)))

    def doubts(
        self, embeddings: Floats, classes: Integers, folds: Integers
    ) -> list[tuple[int, int, float]]:
        """Each doubted row, the class that it looks like, and how sure that is, from 0.5 to 1."""
        probabilities = self._probabilities(embeddings, folds)
        likeliest = probabilities.argmax(axis=1)
        sureness = 1 - get_normalized_margin_for_each_label(classes, probabilities)
        doubted = self.can_judge(classes, folds) & (sureness > 0.75)
        doubted &= probabilities.max(axis=1) >= SURE * self._thresholds[likeliest]
        return [
            (int(row), int(likeliest[row]), float(sureness[row])) for row in np.flatnonzero(doubted)
        ]

    def _probabilities(self, embeddings: Floats, folds: Integers) -> Floats:
        probabilities = np.zeros((len(folds), self._knows.shape[1]), np.float32)
        for fold, head in self._heads.items():
            probabilities[folds == fold] = head.probabilities(embeddings[folds == fold])
        return probabilities
