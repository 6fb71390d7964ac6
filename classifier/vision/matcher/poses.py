"""From pairs of keypoints to the references, and their places, that explain them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.search import Pairs

Homography = NDArray[np.float64]


def vote(pairs: Pairs) -> dict[int, float]:
    """Each reference's weight in its best bin of turn and scale, best first."""
    change = pairs.seen - pairs.stored
    turn = np.floor(change[:, 3] / (np.pi / 8)).astype(int) % 16
    scale = np.clip(np.floor(change[:, 2] * 2).astype(int) + 6, 0, 11)
    references, owner = np.unique(pairs.references, return_inverse=True)
    bins = np.bincount((owner * 16 + turn) * 12 + scale, pairs.weights, len(references) * 192)
    grid = bins.reshape(-1, 16, 12)
    grid = grid + np.roll(grid, 1, axis=1)
    votes = (grid[:, :, 1:] + grid[:, :, :-1]).max(axis=(1, 2))
    order = np.argsort(-votes)[:100]
    return dict(zip(references[order].tolist(), votes[order].tolist(), strict=True))


def fit(pairs: Pairs, reference: int) -> Homography | None:
    """From the reference's pixels to the picture's."""
    own = pairs.references == reference
    if own.sum() < 6:
        return None
    homography, _ = cv2.findHomography(
        pairs.stored[own, :2], pairs.seen[own, :2], cv2.USAC_DEFAULT, 3.0, maxIters=300
    )
    return None if homography is None else np.asarray(homography, float)
