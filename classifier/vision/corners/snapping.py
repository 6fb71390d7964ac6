"""Move each side of a frame onto the straight edge that lies near it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels, corners_between, flattened, whole

SIDE, REACH, PIECES = 128, 20, 16  # the flattened frame, how far a side may move, and its parts
STRONG = 5.0  # the step in levels from which an edge is simply an edge
SPREAD = 26.0  # of how far a side is expected to move

_MOVES = np.arange(2 * REACH + 1)
_ALONG = (np.arange(PIECES) + 0.5) / PIECES
# For a line between any two moves of its ends: its row in each piece.
_ROWS = np.rint(_MOVES[:, None, None] * (1 - _ALONG) + _MOVES[:, None] * _ALONG).astype(np.intp)
_PLACES = _ROWS * PIECES + np.arange(PIECES)
_NEAR = np.exp(-(((_MOVES - REACH) / SPREAD) ** 2) / 4)
_PRIOR = np.outer(_NEAR, _NEAR)
_INNER = np.array(whole((SIDE, SIDE)), np.float32)
_INWARDS = np.array([(0, 1), (-1, 0), (0, -1), (1, 0)])
_RIM = REACH + 1


def snapped(pixels: Pixels, frame: NDArray[np.floating]) -> NDArray[np.float32]:
    to_pixels = cv2.getPerspectiveTransform(_INNER, frame.astype(np.float32) - 0.5)
    outer = _INNER + np.sign(_INNER - SIDE / 2) * _RIM
    around = cv2.perspectiveTransform(outer[None], to_pixels)[0]
    view = flattened(pixels, around, (SIDE + 2 * _RIM,) * 2)
    # Averaging along each piece first wipes out print and texture, and keeps a straight edge.
    across = cv2.resize(view[:, _RIM:-_RIM], (PIECES, len(view)), interpolation=cv2.INTER_AREA)
    down = cv2.resize(view[_RIM:-_RIM], (len(view), PIECES), interpolation=cv2.INTER_AREA)
    bands = (np.rot90(down if side % 2 else across, side)[: 2 * _RIM + 1] for side in range(4))
    moves = np.array([_best_moves(np.asarray(band, np.uint8)) for band in bands])
    moves[1:3] += 1  # turned that way, the far sides lie one pixel further in
    starts, ends = _INNER + moves[:, :1] * _INWARDS, _INNER[[1, 2, 3, 0]] + moves[:, 1:] * _INWARDS
    corners = corners_between(starts, ends - starts)
    return np.asarray(cv2.perspectiveTransform(corners[None], to_pixels)[0] + 0.5, np.float32)


def _best_moves(band: Pixels) -> NDArray[np.int64]:
    """Of a side's two ends, from the band across it, outside first."""
    steps = cv2.absdiff(band[2:], band[:-2]).max(axis=2).astype(np.float32)
    support = (steps / (steps + STRONG)).take(_PLACES) @ np.ones(PIECES, np.float32) + 0.2
    return np.asarray(np.subtract(divmod(int(np.argmax(support * _PRIOR)), len(_MOVES)), REACH))
