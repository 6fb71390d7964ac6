"""From pairs of keypoints to the references, and their places, that explain them."""

from typing import NamedTuple

import numpy as np

from classifier.vision.matcher.base import Integers
from classifier.vision.matcher.keypoints import Floats
from classifier.vision.matcher.search import Pairs

SHORTLIST, PAIRS_EACH, ANCHORS = 16, 64, 16
TURNS = 12
# How far two pairs may differ and still agree, as a share of their distance and of their scale.
PLACE_TOLERANCE, SHAPE_TOLERANCE = 0.22, 0.55
INDEPENDENT = 60  # reference pixels


class Vote(NamedTuple):
    """Points of a reference and of the picture that agree on where the reference lies."""

    reference: int
    weight: float
    stored: Floats
    seen: Floats


def vote(pairs: Pairs) -> list[Vote]:
    """The references with the most weight in pairs that agree, best first."""
    rows, weights = _shortlist(pairs)
    stored, seen = pairs.stored[rows], pairs.seen[rows]
    change = seen - stored
    similarity = np.exp(change[..., 2] * np.float32(np.log(2)) + 1j * change[..., 3])
    source, target = (frames[..., 0] + 1j * frames[..., 1] for frames in (stored, seen))
    # Each of a reference's heaviest pairs predicts where its other points should be.
    anchors = np.s_[:, :ANCHORS, None]
    predicted = (source[:, None] - source[anchors]) * similarity[anchors]
    observed = target[:, None] - target[anchors]
    agree = np.abs(observed - predicted) <= PLACE_TOLERANCE * np.abs(predicted) + 1
    agree &= np.abs(similarity[:, None] / similarity[anchors] - 1) < SHAPE_TOLERANCE
    agree &= weights[:, None] > 0
    # Neighbouring keypoints describe the same pixels, so they are weak evidence for each other.
    apart = np.minimum(1, 0.25 + np.abs(source[:, None] - source[anchors]) / INDEPENDENT)
    support = ((agree * apart) @ weights[:, :, None])[..., 0]
    totals, best = support.max(axis=1), support.argmax(axis=1)
    votes = []
    for row in np.argsort(-totals):
        kept = agree[row, best[row]]
        reference = int(pairs.references[rows[row, 0]])
        # Keypoints count from the centre of the first pixel, and poses from its corner.
        points = (frames[row, kept, :2] + 0.5 for frames in (stored, seen))
        votes.append(Vote(reference, float(totals[row]), *points))
    return votes


def _shortlist(pairs: Pairs) -> tuple[Integers, Floats]:
    """A row of pair numbers, heaviest first, and their weights for each promising reference."""
    references, owner = np.unique(pairs.references, return_inverse=True)
    angles = pairs.seen[:, 3] - pairs.stored[:, 3]
    turn = np.floor(angles * (TURNS / 2 / np.pi)).astype(int) % TURNS
    bins = np.bincount(owner * TURNS + turn, pairs.weights, len(references) * TURNS)
    grid = bins.reshape(-1, TURNS)
    grid = grid + np.roll(grid, -1, axis=1)
    peak = grid.argmax(axis=1)
    best = np.argsort(-grid[np.arange(len(grid)), peak])[:SHORTLIST]
    rank = np.full(len(references), -1)
    rank[best] = np.arange(len(best))
    kept = np.flatnonzero((rank[owner] >= 0) & ((turn - peak[owner] + 1) % TURNS < 4))
    kept = kept[np.lexsort((-pairs.weights[kept], rank[owner[kept]]))]
    starts = np.searchsorted(rank[owner[kept]], np.arange(len(best) + 1))
    slots = starts[:-1, None] + np.arange(PAIRS_EACH)
    rows = kept[np.minimum(slots, len(kept) - 1)]
    return rows, pairs.weights[rows] * (slots < starts[1:, None])
