"""A reference picture from a group's scans, with what differs between their holders blanked."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.curation.grouping import SEED_SIDE, Sample, Seeds, support
from classifier.vision.curation.shots import Floats, detail, shrunk
from classifier.vision.matcher.personal import design_mask
from classifier.vision.quads import UNIT_SQUARE, lying, mapped
from idcurate.core.geometry import Pixels, Quad, quad_size, straighten, whole

FEWEST_HOLDERS, MOST_HOLDERS = 5, 12
PERSONAL_FROM = 0.3  # the share of the print in a place that holders do not have in common


class Composite(NamedTuple):
    best: int  # its place among the samples
    holders: int  # 1 where there were too few to blank any, and it is the best scan as it is
    pixels: Pixels
    blanked: Pixels  # 1 where it shows nothing of the document


def compose(samples: Sequence[Sample]) -> Composite:
    merits = support(samples)
    order = sorted(range(len(samples)), key=lambda row: (not samples[row].quad, -merits[row]))
    quads = _aligned(samples, order)
    frame = _common_frame([(quad, samples[row].quad) for row, quad in quads.items()])
    quads = {row: mapped(frame, UNIT_SQUARE, quad).tolist() for row, quad in quads.items()}
    shape = float(np.median([np.divide(*quad_size(quad)) for quad in quads.values()]))
    size = (round(SEED_SIDE * min(shape, 1)), round(SEED_SIDE / max(shape, 1)))
    of_holder = {samples[row].document: row for row in reversed(quads)}
    rows = list(of_holder.values()) if len(of_holder) >= FEWEST_HOLDERS else order[:1]
    views = [straighten(samples[row].picture(), quads[row], size) for row in rows]
    if len(rows) == 1:
        return Composite(order[0], 1, views[0], np.zeros(size[::-1], np.uint8))
    return Composite(order[0], len(rows), *_blanked(views))


def _aligned(samples: Sequence[Sample], order: list[int]) -> dict[int, Quad]:
    """Where the best scan's document fits in the next best, other holders' before its own."""
    best, seeds = samples[order[0]], Seeds()
    quads = {order[0]: lying(best.quad or whole(best.size))}
    seeds.add(order[0], best.picture(), quads[order[0]])
    firsts = set({samples[row].document: row for row in reversed(order)}.values())
    for row in sorted(order[1:], key=lambda row: row not in firsts)[: MOST_HOLDERS - 1]:
        if placed := seeds.place(row, samples[row]):
            quads[row] = placed.quad
    return quads


def _common_frame(quads: list[tuple[Quad, Quad | None]]) -> Floats:
    """The document in the best scan's unit square, by the vote of each scan's own corners.

    It is turned the way up that most people held it.
    """
    votes = []
    for fitted, own in quads:
        corners = mapped(own or fitted, fitted, UNIT_SQUARE)
        turns = [np.roll(corners, turn, axis=0) for turn in range(4)]
        votes.append(min(turns, key=lambda turned: float(np.abs(turned - UNIT_SQUARE).sum())))
    frame = np.median(votes, axis=0).astype(np.float32)
    edges = np.array([np.roll(fitted, -1, axis=0) - fitted for fitted, _ in quads])
    rightwards = (edges[..., 0] / np.linalg.norm(edges, axis=2)).sum(axis=0)
    usable = len(votes) > 2 and cv2.isContourConvex(frame)
    return np.roll(frame if usable else UNIT_SQUARE, -int(rightwards.argmax()), axis=0)


def _blanked(views: list[Pixels]) -> tuple[Pixels, Pixels]:
    size = (views[0].shape[1], views[0].shape[0])
    common = np.median(views, axis=0).astype(np.uint8)
    personal = _differing(views) | (design_mask(_gray(common)) == 0)
    personal |= design_mask(_gray(views[0])) == 0
    grown = cv2.morphologyEx(personal.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((15, 15)))
    mask = cv2.dilate(grown, np.ones((5, 5)))
    # Closing wipes out dark print, which would otherwise bleed into the blanks.
    paper = cv2.morphologyEx(common, cv2.MORPH_CLOSE, np.ones((7, 7)))
    small = (size[0] // 6, size[1] // 6)
    holes = (shrunk(np.asarray(mask * 255), small) > 0).astype(np.uint8)
    filled = cv2.inpaint(
        shrunk(np.asarray(paper), small).astype(np.uint8), holes, 3, cv2.INPAINT_NS
    )
    blank = cv2.resize(cv2.blur(filled, (3, 3)), size, interpolation=cv2.INTER_CUBIC)
    share = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 1.5)
    return np.asarray(cv2.blendLinear(blank, common, share, 1 - share)), np.asarray(mask)


def _differing(views: list[Pixels]) -> NDArray[np.bool_]:
    bands = np.array([detail(_gray(view).astype(np.float32), 1.3, 13) for view in views])
    bands /= bands.std(axis=(1, 2), keepdims=True) + 1e-6
    own, total = (cv2.blur(x, (11, 7)) for x in (bands.var(axis=0), np.square(bands).mean(axis=0)))
    return np.asarray(own > PERSONAL_FROM * (total + 0.15))


def _gray(view: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY))
