"""Move each side of a frame onto the straight edge that lies near it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels, flattened, whole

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
_RIM = REACH + 1


def snapped(pixels: Pixels, frame: NDArray[np.floating]) -> NDArray[np.float32]:
    to_pixels = cv2.getPerspectiveTransform(_INNER, frame.astype(np.float32) - 0.5)
    outer = _INNER + np.sign(_INNER - SIDE / 2) * _RIM
    around = cv2.perspectiveTransform(outer[None], to_pixels)[0]
    view = flattened(pixels, around, (SIDE + 2 * _RIM,) * 2)
    lines = []
    for side in range(4):
        start, end = _INNER[side], _INNER[(side + 1) % 4]
        inwards = np.array([start[1] - end[1], end[0] - start[0]]) / SIDE
        # Turned that way, the far sides lie one pixel further in.
        moves = _best_moves(np.rot90(view, side)[: 2 * _RIM + 1, _RIM:-_RIM]) + (side in (1, 2))
        lines.append(np.cross([*start + moves[0] * inwards, 1], [*end + moves[1] * inwards, 1]))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    corners = (meetings[:, :2] / meetings[:, 2:]).astype(np.float32)
    return np.asarray(cv2.perspectiveTransform(corners[None], to_pixels)[0] + 0.5, np.float32)


def _best_moves(band: Pixels) -> NDArray[np.float64]:
    """Averaging along each piece first wipes out print and texture, and keeps a straight edge."""
    pieces = cv2.resize(band.astype(np.float32), (PIECES, len(band)), interpolation=cv2.INTER_AREA)
    steps = np.abs(pieces[2:] - pieces[:-2]).max(axis=2)
    support = (steps / (steps + STRONG)).ravel()[_PLACES].sum(axis=2) + 0.2
    return np.array(np.unravel_index(np.argmax(support * _PRIOR), support.shape), float) - REACH
