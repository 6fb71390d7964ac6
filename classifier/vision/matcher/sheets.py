"""Cheap signs that a picture holds a further document."""

from collections.abc import Sequence

import cv2
import numpy as np

from classifier.vision.matcher.inquiry import QUICK_AREA, Inquiry
from classifier.vision.matcher.memo import Arrays, key_of
from classifier.vision.matcher.scene import Scene
from classifier.vision.matcher.votes import vote
from idcurate.core.geometry import Quad

PAPER_LEVEL, PAPER_SPREAD, PAPER_SHARE = 200, 8, 0.5
LEAST_INK = 0.002  # of the picture
SPARE_VOTE = 10  # points; clutter seldom gathers as many


def is_sheet_with_more(scene: Scene, taken: Sequence[Quad]) -> bool:
    """Whether the rest of the picture is even white paper, with something on it."""

    def look() -> Arrays:
        view = scene.overview(QUICK_AREA)
        gray, free = view.gray(), view.mask_without(taken)
        counts = cv2.calcHist([gray], [0], free, [256], [0, 256]).ravel()
        paper = PAPER_LEVEL + int(counts[PAPER_LEVEL:].argmax())
        even = counts[paper - PAPER_SPREAD : paper + PAPER_SPREAD].sum()
        ink = counts[: paper - 3 * PAPER_SPREAD].sum()
        return [np.array(even > PAPER_SHARE * counts.sum() and ink > LEAST_INK * gray.size)]

    return bool(scene.memo.recall(key_of("sheet", taken), look)[0])


def has_spare_votes(inquiry: Inquiry, taken: Sequence[Quad]) -> bool:
    """Whether keypoints outside the documents found so far agree on some reference."""
    for view, pairs, _ in inquiry.looks[:1]:
        x, y = pairs.seen[:, :2].astype(int).T
        free = view.mask_without(taken)[y, x] > 0
        _, counts = np.unique(pairs.references[free], return_counts=True)
        if counts.max(initial=0) >= SPARE_VOTE:  # which spares most pictures a second vote
            return len(vote(pairs.only(free))[0].seen) >= SPARE_VOTE
    return False
