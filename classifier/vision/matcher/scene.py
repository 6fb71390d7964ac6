"""A picture, decoded once and read at any place and scale."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.matcher.keypoints import Keypoints, find_keypoints
from classifier.vision.matcher.memo import Memo, key_of
from classifier.vision.matcher.pose import Points, Pose, Size
from classifier.vision.quads import mapped
from idcurate.core.geometry import Decodable, Pixels, Quad, whole

DECODED_SIDE = 720  # at least, and under twice this
MESH = 8


class View(NamedTuple):
    """A flat view: the pose that says where in the picture it lies, and how to get its pixels."""

    pose: Pose
    gray: Callable[[], Pixels]

    def mask_without(self, quads: Sequence[Quad]) -> Pixels:
        """0 on and just around these corners of the picture, and 1 elsewhere."""
        mask = np.ones(self.pose.size[::-1], np.uint8)
        for quad in np.array(quads, np.float32):
            grown = quad + 0.08 * (quad - quad.mean(axis=0))
            corners = mapped(grown, self.pose.corners, whole(self.pose.size))
            cv2.fillConvexPoly(mask, corners.clip(-9999, 9999).astype(np.int32), (0,))
        return mask


class Scene:
    """Level n is the picture halved n times, which is what a JPEG decodes to most quickly."""

    def __init__(self, picture: Decodable, memo: Memo | None = None) -> None:
        self.memo, self._is_kept = memo or Memo(), memo is not None
        self._picture, self.size = picture, picture.size
        self._usual = max(0, math.floor(math.log2(max(self.size) / DECODED_SIDE)))
        self._levels: dict[int, Pixels] = {}

    def overview(self, area: int) -> View:
        """The whole picture in about `area` pixels, or fewer if it is very long or very small."""
        step = max(math.sqrt(self.size[0] * self.size[1] / area), max(self.size) / 2000, 0.5)
        width, height = (max(1, round(side / step)) for side in self.size)
        level = max(self._usual, math.floor(math.log2(step) + 0.2))
        return View(
            Pose.of_corners((width, height), whole(self.size)),
            lambda: np.asarray(cv2.resize(self._level(level), (width, height)), np.uint8),
        )

    def close_up(self, pose: Pose) -> View:
        return View(pose, partial(self.flatten, pose))

    def keypoints(self, view: View, count: int, taken: Sequence[Quad]) -> Keypoints:
        """Those outside the `taken` corners.

        Where they are to be kept they are rounded from the start, so that every run sees the same.
        """

        def find() -> Keypoints:
            return find_keypoints(view.gray(), count, view.mask_without(taken) if taken else None)

        if not self._is_kept:
            return find()
        key = key_of("keypoints", view.pose.size, view.pose.corners.tolist(), count, taken)
        return Keypoints.of_steps(*self.memo.recall(key, lambda: find().in_steps()))

    def shows(self, points: Points) -> NDArray[np.bool_]:
        return np.asarray(((points >= 0) & (points <= self.size)).all(axis=-1))

    def flatten(self, pose: Pose, shrink: int = 1) -> Pixels:
        """The pose's flat view, made `shrink` times smaller."""
        width, height = (side // shrink for side in pose.size)
        wanted = math.floor(math.log2(max(pose.step * shrink, 1e-3)) + 0.4)
        # Decoding again is dear, so the usual level is stretched somewhat before that is done.
        if pose.step * shrink > 0.6 * 2**self._usual:
            wanted = max(wanted, self._usual)
        level = self._level(wanted)
        # The pose is worked out on a mesh, one cell wider all round, and interpolated.
        mesh = _mesh((width, height))
        places = pose.place(mesh.reshape(-1, 2) * shrink) * level.shape[::-1] / self.size - 0.5
        x, y = (
            cv2.resize(axis, None, None, MESH, MESH)[MESH : MESH + height, MESH : MESH + width]
            for axis in places.T.astype(np.float32).reshape(2, *mesh.shape[:2])
        )
        return np.asarray(cv2.remap(level, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))

    def _level(self, number: int) -> Pixels:
        number = max(number, self._usual - 1, 0)
        if number not in self._levels:
            if number <= self._usual:
                level = self._picture.gray(math.ceil(max(self.size) / 2**number))
            else:
                level = _halved(self._level(number - 1))
            self._levels[number] = level
        return self._levels[number]


def _halved(gray: Pixels) -> Pixels:
    return np.asarray(cv2.resize(gray, [(side + 1) // 2 for side in gray.shape[::-1]]))


@lru_cache(64)
def _mesh(size: Size) -> Points:
    return np.dstack(np.meshgrid(*(np.arange(-MESH / 2, side + MESH * 1.5, MESH) for side in size)))
