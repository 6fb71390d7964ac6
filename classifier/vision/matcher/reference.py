"""What is kept of a reference picture."""

import struct
from dataclasses import dataclass

import cv2
import numpy as np

from classifier.vision.matcher.keypoints import DIMENSIONS, Keypoints, find_keypoints
from classifier.vision.matcher.personal import design_mask
from idcurate.core.geometry import Decodable, Pixels

FEATURES_VERSION = "blobs-4"
REFERENCE_SIDE = 480
SHRINK = 2  # pictures are compared at a smaller size than keypoints are found at
BLOCK = 16
REFERENCE_KEYPOINTS = 800
HEADER = struct.Struct("<I")
MASK_GRID = 64


@dataclass(frozen=True, eq=False)
class ReferenceFeatures:
    """Keypoints, placed on the picture at REFERENCE_SIDE, and what `unpack_thumbnail` reads."""

    keypoints: Keypoints
    thumbnail: bytes

    def to_bytes(self) -> bytes:
        frames, descriptors = self.keypoints
        parts = [frames.astype("<f4").tobytes(), descriptors.tobytes(), self.thumbnail]
        return HEADER.pack(len(frames)) + b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "ReferenceFeatures":
        (count,) = HEADER.unpack_from(data)
        frames = np.frombuffer(data, "<f4", count * 4, HEADER.size).reshape(count, 4)
        start = HEADER.size + frames.nbytes
        descriptors = np.frombuffer(data, np.uint8, count * DIMENSIONS, start)
        keypoints = Keypoints(frames, descriptors.reshape(count, DIMENSIONS))
        return cls(keypoints, bytes(data[start + descriptors.nbytes :]))


def describe(picture: Decodable, blanked: Pixels | None = None) -> ReferenceFeatures:
    gray = picture.gray(REFERENCE_SIDE)
    # Pictures are compared block by block, so each side is a whole number of blocks.
    scale = REFERENCE_SIDE / max(gray.shape) / BLOCK
    size = [BLOCK * max(1, round(side * scale)) for side in gray.shape[::-1]]
    gray = np.asarray(cv2.resize(gray, size, interpolation=cv2.INTER_CUBIC))
    mask = design_mask(gray)
    if blanked is not None:
        mask[cv2.resize(blanked, size, interpolation=cv2.INTER_NEAREST) > 0] = 0
    small = cv2.resize(gray, [side // SHRINK for side in size], interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 95])
    bits = np.packbits(cv2.resize(mask, (MASK_GRID, MASK_GRID)) > 0)
    keypoints = find_keypoints(gray, REFERENCE_KEYPOINTS, mask)
    return ReferenceFeatures(keypoints, bits.tobytes() + jpeg.tobytes())


def unpack_thumbnail(thumbnail: bytes) -> tuple[Pixels, Pixels]:
    """The grey picture, SHRINK times smaller, and a coarse mask that is 0 on the holder's parts."""
    bits, jpeg = np.split(np.frombuffer(thumbnail, np.uint8), [MASK_GRID**2 // 8])
    gray = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return gray, np.unpackbits(bits).reshape(MASK_GRID, MASK_GRID)
