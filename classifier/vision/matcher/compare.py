"""Lay a reference over a picture, and measure block by block how alike they are."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from classifier.vision.matcher.keypoints import Floats
from classifier.vision.matcher.pose import Pose
from classifier.vision.matcher.reference import BLOCK, SHRINK, unpack_thumbnail
from classifier.vision.matcher.scene import Scene
from idcurate.core.geometry import Pixels

FAINT = 1.0  # the variance, in grey levels, under which print is hardly there
LEAST_PRINT = 30  # blocks; a reference with less cannot reach a full score
ROUNDS = 5
HOPELESS, ROUGH = 0.06, 0.35  # scores
S1, S2 = 0.8, 7


class Texture:
    """A flat picture's print, without its lighting, its contrast and its noise."""

    def __init__(self, gray: Pixels) -> None:
        smooth = cv2.GaussianBlur(gray.astype(np.float32), (3, 3), S1)
        band = smooth - cv2.blur(smooth, (S2, S2))
        self._levels = band / np.sqrt(cv2.blur(band * band, (9, 9)) + FAINT)
        self.energy = _by_block(self._levels * self._levels)

    @cached_property
    def pixels(self) -> Pixels:
        return np.asarray(cv2.convertScaleAbs(self._levels, None, 40, 128))

    def correlation(self, other: "Texture") -> Floats:
        shared = _by_block(self._levels * other._levels)
        return np.asarray(shared / np.sqrt(self.energy * other.energy + 0.003))


def _by_block(values: Floats) -> Floats:
    side = BLOCK // SHRINK
    rows = values.reshape(-1, side, values.shape[1]).sum(axis=1)
    return np.asarray(rows.reshape(len(rows), -1, side) @ np.full(side, side**-2, np.float32))


class Template:
    """A reference, ready to be compared. `mask`, `weights` and `centres` go by block."""

    def __init__(self, thumbnail: bytes) -> None:
        gray, mask = unpack_thumbnail(thumbnail)
        self.size = (gray.shape[1] * SHRINK, gray.shape[0] * SHRINK)
        self.texture = Texture(gray)
        energy = self.texture.energy
        self.mask = cv2.resize(mask.astype(np.float32), energy.shape[::-1]) ** 2
        # The outermost blocks show the edge of the card, which all designs share.
        self.mask[[0, -1]] *= 0.3
        self.mask[:, [0, -1]] *= 0.3
        self.weights = self.mask * np.minimum(energy, 0.7)
        self.centres = (np.dstack(np.indices(energy.shape)[::-1]) + 0.5) * BLOCK
        n = 3
        self.anchors = self.centres[1::n, 1::n][energy[1::n, 1::n] > 0.2]


@dataclass(frozen=True, eq=False)
class Overlay:
    """`likeness`, by block, and `score` run from 0 to 1 for a perfect copy."""

    template: Template
    pose: Pose
    seen: Texture
    likeness: Floats
    score: float


def align(template: Template, scene: Scene, pose: Pose) -> Overlay:
    """Improve a rough pose by optical flow for as long as that pays."""
    best = _overlay(template, scene, pose)
    for _ in range(ROUNDS):
        moved = _follow_flow(best)
        if moved is None:
            break
        trial = _overlay(template, scene, moved)
        gain = trial.score - best.score
        best = trial if gain > 0 else best
        if gain < 0.2 * best.score or best.score < HOPELESS:
            break
    return best


def _overlay(template: Template, scene: Scene, pose: Pose) -> Overlay:
    seen = Texture(scene.flatten(pose, SHRINK))
    # Squaring favours print that is the same over print that is merely in the same place.
    likeness = np.maximum(cv2.blur(template.texture.correlation(seen), (2, 2)), 0) ** 2
    weights = template.weights
    if not scene.shows(pose.corners).all():
        weights = weights * scene.shows(pose.place(template.centres.reshape(-1, 2))).reshape(
            weights.shape
        )
    # What is out of the frame is partly excused, but a corner alone proves nothing.
    total = max(weights.sum(), 0.7 * template.weights.sum(), LEAST_PRINT)
    return Overlay(template, pose, seen, likeness, float((weights * likeness).sum() / total))


def _follow_flow(current: Overlay) -> Pose | None:
    template, is_rough = current.template, current.score < ROUGH
    if len(template.anchors) < 8:
        return None
    start = (template.anchors / SHRINK - 0.5).astype(np.float32)
    w = 16
    end, status, errors = cv2.calcOpticalFlowPyrLK(
        template.texture.pixels,
        current.seen.pixels,
        start,
        start.copy(),
        winSize=(w, w),
        maxLevel=2 if is_rough else 0,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05),
    )
    found = status.ravel() > 0
    if found.sum() < 8:
        return None
    pose = Pose.fit(
        template.size,
        template.anchors[found],
        current.pose.place((end[found] + 0.5) * SHRINK),
        tolerances=(10, 5, 3) if is_rough else (6, 3),
        weights=1 / (1 + (errors.ravel()[found] / 18.0) ** 6),
        stiffness=1 if is_rough else 0.1,
    )
    return pose if pose.is_plausible else None
