"""Cheap signs that a picture holds a further document."""

from collections.abc import Sequence

import cv2

from classifier.vision.matcher.inquiry import QUICK_AREA, Inquiry
from classifier.vision.matcher.scene import Scene
from classifier.vision.matcher.votes import vote
from idcurate.core.geometry import Quad

PAPER_LEVEL, PAPER_SPREAD, PAPER_SHARE = 200, 8, 0.5
LEAST_INK = 0.002  # of the picture
SPARE_VOTE = 10  # points; clutter seldom gathers as many


def is_sheet_with_more(scene: Scene, taken: Sequence[Quad]) -> bool:
    """Whether the rest of the picture is even white paper, with something on it."""
    view = scene.overview(QUICK_AREA)
    free = view.mask_without(taken)
    counts = cv2.calcHist([view.gray], [0], free, [256], [0, 256]).ravel()
    paper = PAPER_LEVEL + int(counts[PAPER_LEVEL:].argmax())
    return bool(
        counts[paper - PAPER_SPREAD : paper + PAPER_SPREAD].sum() > PAPER_SHARE * counts.sum()
        and counts[: paper - 3 * PAPER_SPREAD].sum() > LEAST_INK * view.gray.size
    )


def has_spare_votes(inquiry: Inquiry, taken: Sequence[Quad]) -> bool:
    """Whether keypoints outside the documents found so far agree on some reference."""
    for view, pairs, _ in inquiry.looks[:1]:
        x, y = pairs.seen[:, :2].astype(int).T
        free = view.mask_without(taken)[y, x] > 0
        if free.any():
            return len(vote(pairs.only(free))[0].seen) >= SPARE_VOTE
    return False
