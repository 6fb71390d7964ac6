"""Tell versions of a design apart by the regions where they differ."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from classifier.vision.matcher.overlay import Overlay
from idcurate.core.geometry import whole

CLOSE = 0.12  # a gap in score that the holder's own text can explain
VISIBLE = 0.02  # the least lead that counts as a difference


class Verdict(NamedTuple):
    scores: dict[int, float]
    twins: set[int]  # the winner, and whatever nothing visible separates from it


def settle(overlays: Mapping[int, Overlay]) -> Verdict:
    """Score close rivals by their distance from the winner, who takes the best score."""
    scores = {design: overlay.score for design, overlay in overlays.items()}
    top = max(scores.values())
    rivals = sorted(
        (key for key in scores if scores[key] > top - CLOSE), key=lambda key: -scores[key]
    )
    winner = rivals[0]
    for rival in rivals[1:]:
        if lead(overlays[rival], overlays[winner]) > 0:
            winner = rival
    twins = set()
    for rival in rivals:
        gap = 0.0 if rival == winner else lead(overlays[winner], overlays[rival])
        if gap < VISIBLE:
            twins.add(rival)
        scores[rival] = top if rival in twins else top - min(gap, CLOSE)
    return Verdict(scores, twins)


def lead(one: Overlay, other: Overlay) -> float:
    """How much better `one` fits the picture than `other`, on the scale of scores.

    Regions where the two references agree cancel out. Squaring lets one emblem that fits only one
    of them outweigh the many small accidents of the holder's text.
    """
    shift = np.linalg.inv(_blocks_to_picture(one)) @ _blocks_to_picture(other)
    layers = np.dstack([other.likeness, other.template.mask])
    moved = cv2.warpPerspective(layers, shift, one.likeness.shape[::-1])
    difference = (one.likeness - moved[..., 0]) * one.template.mask * moved[..., 1]
    difference = cv2.blur(difference, (2, 2))
    balance = float((difference * np.abs(difference)).mean())
    return float(np.sign(balance) * abs(balance) ** 0.5)


def _blocks_to_picture(overlay: Overlay) -> cv2.typing.MatLike:
    rows, columns = overlay.likeness.shape
    frame = np.array(whole((columns, rows)), np.float32) - 0.5
    return cv2.getPerspectiveTransform(frame, overlay.pose.corners.astype(np.float32))
