"""The network marks the area that documents cover, and a frame is fitted around each patch."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.corners.snapping import snapped
from classifier.vision.quads import UNIT_SQUARE, in_order, mapped
from classifier.vision.runtime import bundled
from idcurate.core.geometry import Decodable, Pixels, Quad, corners_between, reduced, whole

Points = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("network.onnx")
# Change this with the weights or with anything below.
VERSION = "area-2"
SIDE, CELLS = 128, 32  # of the network's input and output
LEAST_AREA, CROPPED = 0.008, 0.9  # shares of the picture
LEAST_FILL = 0.75  # of its frame, for a patch to count as four-sided


def find_corners(picture: Decodable) -> list[Quad]:
    """Each document, largest first. Its top is taken to be the upper of its long edges."""
    pixels = reduced(picture)
    size = np.array(pixels.shape[1::-1])
    rough = _frames_in(np.asarray(cv2.resize(pixels, (2 * SIDE, 2 * SIDE))))
    if rough and cv2.contourArea(rough[0]) > CROPPED:  # it has no edges to move onto
        return [in_order(np.array(whole(picture.size), float)).tolist()]
    frames = (snapped(pixels, in_order(frame * size)) / size * picture.size for frame in rough)
    return [np.round(frame, 1).tolist() for frame in frames]


def _frames_in(view: Pixels) -> list[Points]:
    """As shares of the view, which is twice the network's size so that halving smooths it."""
    halved = cv2.resize(view, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    [odds] = bundled(WEIGHTS).outputs(halved)
    covered = (cv2.resize(odds, view.shape[:2]) > 0).astype(np.uint8)
    contours = cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    large = [each for each in contours if cv2.contourArea(each) > LEAST_AREA * covered.size]
    frames = map(_frame_of, sorted(large, key=cv2.contourArea, reverse=True))
    return [(frame + 0.5) / len(view) for frame in frames if frame is not None]


def _frame_of(contour: cv2.typing.MatLike) -> Points | None:
    hull = cv2.convexHull(contour).astype(np.float32)
    if len(hull) < 4:
        return None
    around = cv2.approxPolyN(hull, 4).reshape(-1, 2)
    if len(around) < 4 or cv2.contourArea(contour) < LEAST_FILL * cv2.contourArea(around):
        return None
    # That frame touches every bump. Lines through the middle of each side do not.
    points = contour.reshape(-1, 2).astype(np.float32)
    x, y = mapped(points, around, UNIT_SQUARE).T
    side_of = np.argmin([y, 1 - x, 1 - y, x], axis=0)
    is_clear = np.minimum(np.abs(x - 0.5), np.abs(y - 0.5)) < 0.42
    is_seen = ((points > 0) & (points < 2 * SIDE - 1)).all(axis=1)
    lines = []
    for side in range(4):
        along = points[(side_of == side) & is_clear & is_seen]
        if len(along) < 12:
            along = around[[side, (side + 1) % 4]]
        lines.append(cv2.fitLine(along, cv2.DIST_HUBER, 1, 0.1, 0.01).ravel())
    directions, points_on = np.hsplit(np.array(lines), 2)
    frame = corners_between(points_on, directions)
    is_sane = np.abs(frame - around).max() < SIDE / 2 and cv2.isContourConvex(frame)
    return frame if is_sane else np.asarray(around, np.float32)
