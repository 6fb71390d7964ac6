"""What is kept of a reference picture."""

import struct
from dataclasses import dataclass

import cv2
import numpy as np

from classifier.vision.matcher.keypoints import DIMENSIONS, Keypoints, find_keypoints
from idcurate.core.geometry import Decodable, Pixels

FEATURES_VERSION = "sift-1"
REFERENCE_SIDE = 480
REFERENCE_KEYPOINTS = 700
HEADER = struct.Struct("<I")


@dataclass(frozen=True, eq=False)
class ReferenceFeatures:
    """Keypoints, and as a JPEG the grey picture in whose pixels they are given."""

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


def describe(picture: Decodable) -> ReferenceFeatures:
    gray = picture.gray(REFERENCE_SIDE)
    scale = REFERENCE_SIDE / max(gray.shape)
    size = [max(1, round(side * scale)) for side in gray.shape[::-1]]
    gray = np.asarray(cv2.resize(gray, size, interpolation=cv2.INTER_CUBIC))
    _, jpeg = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return ReferenceFeatures(find_keypoints(gray, REFERENCE_KEYPOINTS), jpeg.tobytes())


def decode_thumbnail(thumbnail: bytes) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE))
