"""Pictures made ready to be compared block by block."""

import hashlib
from functools import cached_property

import cv2
import numpy as np

from classifier.vision.matcher.keypoints import Floats
from classifier.vision.matcher.reference import BLOCK, SHRINK, unpack_thumbnail
from idcurate.core.geometry import Pixels

GRAIN = 0.03  # of the boldest print's variance; leather and paper differ between specimens
FAINT = 1.0  # the variance, in grey levels, under which print is hardly there
# A block's energy is near 1 where it is full of print, and near 0 where it is blank.
SOME_PRINT, FULL_PRINT = 0.2, 0.7
EDGE_WEIGHT, HOLDER_ANCHOR_WEIGHT = 0.3, 0.2
ANCHOR_BLOCKS = np.s_[1::3, 1::3]


class Texture:
    """A flat picture's print, without its lighting, its contrast and its noise."""

    def __init__(self, gray: Pixels) -> None:
        smooth = cv2.GaussianBlur(gray.astype(np.float32), (3, 3), 0.8)
        band = smooth - cv2.blur(smooth, (7, 7))
        self._variance = np.asarray(cv2.blur(band * band, (9, 9)), np.float32)
        self._levels = band / np.sqrt(self._variance + FAINT)
        self.energy = _by_block(self._levels * self._levels)

    @cached_property
    def pixels(self) -> Pixels:
        return np.asarray(cv2.convertScaleAbs(self._levels, None, 40, 128))

    def boldness(self) -> Floats:
        """By block: near 0 for grain that is slight beside the picture's boldest print, else 1."""
        variance = _by_block(self._variance)
        return np.asarray(variance / (variance + GRAIN * np.percentile(variance, 95) + 1e-6))

    def correlation(self, other: "Texture") -> Floats:
        shared = _by_block(self._levels * other._levels)
        return np.asarray(shared / np.sqrt(self.energy * other.energy + 0.003))


def _by_block(values: Floats) -> Floats:
    side = BLOCK // SHRINK
    rows = values.reshape(-1, side, values.shape[1]).sum(axis=1)
    return np.asarray(rows.reshape(len(rows), -1, side) @ np.full(side, side**-2, np.float32))


class Template:
    """A reference. `mask`, `weights` and `centres` go by block; `anchors` guide alignment."""

    def __init__(self, thumbnail: bytes) -> None:
        self.digest = hashlib.sha256(thumbnail).hexdigest()[:12]
        self.gray, mask = unpack_thumbnail(thumbnail)
        self.size = (self.gray.shape[1] * SHRINK, self.gray.shape[0] * SHRINK)
        self.texture = Texture(self.gray)
        energy = self.texture.energy
        self.mask = np.asarray(cv2.resize(mask.astype(np.float32), energy.shape[::-1]), np.float32)
        self.mask **= 2
        # The outermost blocks show the edge of the card, which all designs share.
        self.mask[[0, -1]] *= EDGE_WEIGHT
        self.mask[:, [0, -1]] *= EDGE_WEIGHT
        self.weights = self.mask * np.minimum(energy, FULL_PRINT) * self.texture.boldness()
        rows, columns = np.indices(energy.shape)
        self.centres = (np.dstack([columns, rows]) + 0.5) * BLOCK
        printed = energy[ANCHOR_BLOCKS] > SOME_PRINT
        self.anchors = self.centres[ANCHOR_BLOCKS][printed]
        on_design = cv2.blur(self.mask, (3, 3))[ANCHOR_BLOCKS][printed]
        self.anchor_weights = np.maximum(on_design, HOLDER_ANCHOR_WEIGHT)
