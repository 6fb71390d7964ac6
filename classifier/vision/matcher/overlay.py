"""Lay a reference over a picture, and measure how alike they are."""

from dataclasses import dataclass

import cv2
import numpy as np

from classifier.vision.matcher.keypoints import Floats
from classifier.vision.matcher.memo import Arrays, key_of
from classifier.vision.matcher.pose import Points, Pose
from classifier.vision.matcher.reference import SHRINK
from classifier.vision.matcher.scene import Scene
from classifier.vision.matcher.template import Template, Texture

LEAST_PRINT = 30  # blocks; a reference with less cannot reach a full score
LEAST_IN_FRAME = 0.7  # of the print; a corner alone proves nothing
LEAST_ANCHORS = 8
ROUNDS, WORTHWHILE_GAIN = 5, 0.2
HOPELESS, ROUGH = 0.07, 0.38  # scores
FLOW_ERROR = 18  # the mean difference of texture at which an anchor is half trusted
# A document is bent if this share of its anchors miss a rigid pose by this many flat pixels.
BENT_SHARE, BENT_MISS = 0.22, 1.2
LOST_ANCHOR_WEIGHT = 0.1
SAME_START = 12  # flat pixels, well within what the flow corrects
LEVELS = 255  # of likeness, as it is remembered


@dataclass(frozen=True, eq=False)
class Overlay:
    """`likeness`, by block, and `score` run from 0 to 1 for a perfect copy."""

    template: Template
    pose: Pose
    likeness: Floats
    score: float


def align(template: Template, scene: Scene, pose: Pose, least_score: float = 0) -> Overlay:
    """Improve a rough pose that scores at least so much by optical flow, while that pays."""

    def work_out() -> Arrays:
        best, seen = _overlay(template, scene, pose)
        is_tried = best.score >= least_score
        best = _improved(best, seen, scene) if is_tried else best
        levels = np.rint(best.likeness * LEVELS).astype(np.uint8)
        outcome = np.array([best.score, is_tried])
        return [pose.corners, outcome, best.pose.numerator, best.pose.perspective, levels]

    key = _earlier_try(template, scene, pose, least_score)
    key = key or template.digest + key_of(pose.corners.tolist(), least_score)
    _, (score, _), numerator, perspective, levels = scene.memo.recall(key, work_out)
    aligned = Pose(template.size, numerator, perspective)
    return Overlay(template, aligned, np.divide(levels, LEVELS, dtype=np.float32), float(score))


def _earlier_try(template: Template, scene: Scene, pose: Pose, least_score: float) -> str | None:
    """Another catalog gives slightly other votes, so a start nearby counts as the same one."""
    misses = {
        key: np.abs(start - pose.corners).max() / pose.step
        for key, (start, (score, is_tried), *_) in scene.memo.earlier(template.digest)
        if is_tried or score < least_score
    }
    nearest = min(misses, key=misses.__getitem__, default=None)
    return nearest if nearest and misses[nearest] < SAME_START else None


def _improved(best: Overlay, seen: Texture, scene: Scene) -> Overlay:
    for _ in range(ROUNDS):
        moved = _follow_flow(best, seen, scene)
        if moved is None:
            break
        trial, seen = _overlay(best.template, scene, moved)
        gain = trial.score - best.score
        best = trial if gain > 0 else best
        if gain <= WORTHWHILE_GAIN * best.score or best.score < HOPELESS:
            break
    return best


def _overlay(template: Template, scene: Scene, pose: Pose) -> tuple[Overlay, Texture]:
    seen = Texture(scene.flatten(pose, SHRINK))
    # Squaring favours print that is the same over print that is merely in the same place.
    likeness = np.maximum(cv2.blur(template.texture.correlation(seen), (2, 2)), 0) ** 2
    weights = template.weights
    if not scene.shows(pose.corners).all():
        in_frame = scene.shows(pose.place(template.centres.reshape(-1, 2)))
        weights = weights * in_frame.reshape(weights.shape)
    total = max(weights.sum(), LEAST_IN_FRAME * template.weights.sum(), LEAST_PRINT)
    return Overlay(template, pose, likeness, float((weights * likeness).sum() / total)), seen


def _follow_flow(current: Overlay, texture: Texture, scene: Scene) -> Pose | None:
    template, flat = current.template, current.template.anchors
    if len(flat) < LEAST_ANCHORS:
        return None
    seen, trust = _track_anchors(current, texture, scene)
    found = trust > 0
    if found.sum() < LEAST_ANCHORS:
        return None
    pose = Pose.fit(template.size, flat[found], seen[found], (10, 4), trust[found], stiffness=100)
    # Bending can spoil the corners, so the anchors must ask for it, and lost ones hold it back.
    rigid = pose.place(flat)
    if np.average(np.hypot(*(rigid - seen).T) > BENT_MISS * pose.step, weights=trust) > BENT_SHARE:
        seen[~found], trust[~found] = rigid[~found], LOST_ANCHOR_WEIGHT
        stiffness = 1 if current.score < ROUGH else 0.1
        pose = Pose.fit(template.size, flat, seen, (10, 5, 3), trust, stiffness)
    return pose if pose.is_plausible else None


def _track_anchors(current: Overlay, texture: Texture, scene: Scene) -> tuple[Points, Points]:
    """Where in the picture each anchor is, and how far to trust that: 0 when it is lost."""
    template = current.template
    start = (template.anchors / SHRINK - 0.5).astype(np.float32)
    end, status, errors = cv2.calcOpticalFlowPyrLK(
        template.texture.pixels,
        texture.pixels,
        start,
        start.copy(),
        winSize=(16, 16),
        maxLevel=2 if current.score < ROUGH else 1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05),
    )
    seen = current.pose.place((end + 0.5) * SHRINK)
    found = (status.ravel() > 0) & scene.shows(seen)
    doubt = (np.where(found, errors.ravel(), np.inf) / FLOW_ERROR) ** 6
    return seen, np.asarray(template.anchor_weights / (1 + doubt), float)
