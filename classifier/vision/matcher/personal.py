"""Find the parts of a reference that belong to its holder: the portrait and the MRZ."""

import cv2
import numpy as np

from classifier.vision.runtime import face_finder
from idcurate.core.geometry import Pixels

Box = tuple[int, int, int, int]  # left, top, width, height

FACE_SHRINK = 3
SMALLEST_FACE, LARGEST_FACE = 20, 56  # in pixels, once shrunk
SURE_FACE = 5  # windows that agree


def design_mask(gray: Pixels) -> Pixels:
    """1 where the picture shows the design, 0 on the portrait and the machine-readable zone."""
    mask = np.ones_like(gray)
    for left, top, width, height in [*_portraits(gray), *_zone_lines(gray)]:
        mask[max(0, top) : top + height, max(0, left) : left + width] = 0
    return mask


def personal_boxes(gray: Pixels) -> list[list[float]]:
    """Left, top, right and bottom, as shares. A zone reaches the lower edge, for missed lines."""
    height, width = gray.shape
    boxes = [(left, top, left + across, top + down) for left, top, across, down in _portraits(gray)]
    if lines := _zone_lines(gray):
        boxes.append((0, lines[0][1] - 4, width, height))
    return [np.divide(box, (width, height) * 2).clip(0, 1).round(3).tolist() for box in boxes]


def _portraits(gray: Pixels) -> list[Box]:
    """The clearest face of a portrait's size, and any face that is beyond doubt."""
    if min(gray.shape) < SMALLEST_FACE * FACE_SHRINK:
        return []
    small = cv2.resize(gray, None, None, 1 / FACE_SHRINK, 1 / FACE_SHRINK, cv2.INTER_AREA)
    found, counts = face_finder().detectMultiScale2(small, 1.15, 1, 0, (SMALLEST_FACE,) * 2)
    faces, votes = np.reshape(found, (-1, 4)), np.array(counts, int)
    usual_votes = votes * (faces[:, 2] <= LARGEST_FACE)
    kept = (votes >= SURE_FACE) | (usual_votes == usual_votes.max(initial=1))
    # A second portrait is never much larger than the first. Rows of text can pass for such a face.
    if kept.any():
        kept &= faces[:, 2] <= 1.25 * faces[np.argmax(votes * kept), 2]
    # A head with its hair and shoulders is larger than the face.
    return [
        (left - side // 6, top - side // 3, side * 4 // 3, side * 2)
        for left, top, side, _ in (faces[kept] * FACE_SHRINK).tolist()
    ]


def _zone_lines(gray: Pixels) -> list[Box]:
    """Lines low in the picture whose ink repeats at the pitch of 30 to 44 characters a line."""
    height, width = gray.shape
    if min(height, width) < 100:
        return []
    ink = cv2.morphologyEx(gray, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8))
    bands = cv2.blur(ink.astype(np.float32), (1, 9))
    power = np.abs(np.fft.rfft(bands - bands.mean(axis=1, keepdims=True))) ** 2
    at_pitch = (power[:, 29:56] + power[:, 30:57]).max(axis=1) / (power.sum(axis=1) + 1e3)
    rows = np.flatnonzero((at_pitch > 0.22) & (bands.mean(axis=1) > 8))
    return [(0, row - 5, width, 11) for row in rows[rows > height * 0.55].tolist()]
