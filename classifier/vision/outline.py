"""Find documents by their edges alone, for designs that are not in the catalog.

The thesis (algorithm 6) binarises the picture and takes the contour, which suits a scanner's plain
ground. Clutter breaks a contour, so there every four straight edges are tried as a frame.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from classifier.vision.quads import homography, in_order, overlap, side_lengths
from idcurate.core.geometry import Pixels, Quad

Numbers = NDArray[np.float64]

MOST_LINES, MOST_FRAMES = 48, 60
SHORTEST_SIDE = 0.1  # of the picture's long side
ASPECTS, USUAL_ASPECT = (1.15, 2.0), 1.52
SQUARE, PARALLEL = 0.8, 0.45  # sines of the angle between two sides
EDGE = 1.0  # grey levels per pixel
# The share of each side, and of all four, that must lie on an edge.
SIDE_SUPPORT, FRAME_SUPPORT = 0.35, 0.65


def find_outlines(gray: Pixels, size: tuple[int, int]) -> list[Quad]:
    """Frames that hold print and do not overlap, best first, scaled to a picture of `size`.

    `gray` is about 440 pixels long. A frame's top is taken to be the upper of its long edges.
    """
    if min(gray.shape) < 32:
        return []
    frames = _on_plain_ground(gray) or _among_clutter(gray)
    return [((in_order(frame) + 0.5) * size / gray.shape[::-1]).tolist() for frame in frames]


def _on_plain_ground(gray: Pixels) -> list[Numbers]:
    """The thesis's way: whatever differs from the border's even grey, if it has four sides."""
    border = np.concatenate([gray[2], gray[-3], gray[:, 2], gray[:, -3]])
    ground = np.median(border)
    spread = np.percentile(np.abs(border - ground), 75)
    if spread > 4:
        return []
    differs = (np.abs(cv2.blur(gray, (2, 2)) - ground) > 5 + 2 * spread).astype(np.uint8)
    solid = cv2.morphologyEx(differs, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    frames = []
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(contour).astype(np.float32)
        if len(hull) < 4 or cv2.contourArea(hull) < (SHORTEST_SIDE * max(gray.shape)) ** 2:
            continue
        corners = cv2.approxPolyN(hull, 4).reshape(-1, 2)
        if len(corners) == 4 and cv2.contourArea(contour) > 0.85 * cv2.contourArea(corners):
            frames.append(corners.astype(float) - 0.5)
    shaped = [frame for frame in frames if ASPECTS[0] < _aspect(side_lengths(frame)) < ASPECTS[1]]
    return sorted(shaped, key=lambda frame: -side_lengths(frame).sum())


def _among_clutter(gray: Pixels) -> list[Numbers]:
    # Lines of text would pass for edges, and closing wipes out thin dark strokes.
    unprinted = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    plain = np.asarray(cv2.medianBlur(unprinted, 3), np.uint8)
    lines = _lines(plain)
    frames, merits = _frames(lines, _edge_lengths(plain, lines), max(gray.shape))
    ink = (cv2.absdiff(gray, cv2.medianBlur(gray, 5)) > 8).astype(np.uint8)
    printed = np.asarray(cv2.dilate(ink, np.ones((7, 7), np.uint8)), np.uint8)
    best = np.argsort(-merits)[:MOST_FRAMES]
    shares = np.array([_share_inside(printed, frame) for frame in frames[best]])
    # In a picture that is all document, a small frame is its portrait.
    is_cropped = 1.35 < max(gray.shape) / min(gray.shape) < 1.7 and printed.mean() > 0.4
    least_area = 0.6 * gray.size if is_cropped else 0
    kept: list[Numbers] = []
    for number in np.argsort(-merits[best] * shares**0.5):
        frame = frames[best[number]]
        is_large = cv2.contourArea(frame.astype(np.float32)) > least_area
        if is_large and shares[number] > 0.15 and all(overlap(frame, old) < 0.2 for old in kept):
            kept.append(frame)
    return kept


def _aspect(lengths: Numbers) -> Numbers:
    """The long sides over the short, for four lengths in the last axis."""
    halves = lengths[..., :2] + lengths[..., 2:]
    return np.asarray(halves.max(axis=-1) / (halves.min(axis=-1) + 1e-9))


def _lines(gray: Pixels) -> Numbers:
    """Rows (a, b, c) of the lines ax + by + c = 0 that the longest straight edges lie on."""
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, quant=1.4).detect(gray)[0]
    ends = np.empty((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float)
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    ends = ends[np.argsort(-lengths)[: min(4 * MOST_LINES, (lengths > 12).sum())]]
    lines: list[list[float]] = []
    while len(ends) and len(lines) < MOST_LINES:
        on_line = (np.abs((ends - ends[0, 0]) @ _normal(*ends[0])) < 2).all(axis=1)
        pieces = ends[on_line]
        dx, dy, x, y = cv2.fitLine(
            pieces.reshape(-1, 2).astype(np.float32), cv2.DIST_L2, 0, 0.1, 0.1
        ).ravel()
        lines.append([dy, -dx, dx * y - dy * x])
        ends = ends[~on_line]
    return np.array(lines, float).reshape(-1, 3)


def _normal(start: Numbers, end: Numbers) -> Numbers:
    dx, dy = end - start
    return np.asarray(np.array([dy, -dx]) / np.hypot(dx, dy))


def _edge_lengths(gray: Pixels, lines: Numbers) -> Numbers:
    """Walking along each line from as far back as it can be seen: how much edge has passed."""
    reach = int(np.hypot(*gray.shape))
    if not len(lines):
        return np.empty((0, 2 * reach))
    a, b, c = lines.T[..., None].astype(np.float32)
    steps = np.arange(-reach, reach, dtype=np.float32)
    x, y = -a * c - b * steps, -b * c + a * steps
    levels = gray.astype(np.float32)
    across, down = (
        cv2.remap(cv2.Sobel(levels, -1, *order, scale=1 / 8), x, y, cv2.INTER_LINEAR)
        for order in [(1, 0), (0, 1)]
    )
    crossing, running = np.abs(across * a + down * b), np.abs(down * a - across * b)
    return np.cumsum((crossing > EDGE) & (crossing > 2.5 * running), axis=1, dtype=float)


def _frames(lines: Numbers, passed: Numbers, long_side: int) -> tuple[Numbers, Numbers]:
    """The corners of each well-supported frame of a document's shape, and its merit."""
    meetings = np.cross(lines[:, None], lines[None])
    sines = np.abs(meetings[..., 2])
    points = meetings[..., :2] / np.where(sines < 1e-6, 1e-6, meetings[..., 2])[..., None]
    # Where along line i it meets line j, and how much edge lies before that.
    along = lines[:, None, 0] * points[..., 1] - lines[:, None, 1] * points[..., 0]
    reach = passed.shape[1] // 2
    before = np.take_along_axis(passed, (along + reach).clip(0, 2 * reach - 1).astype(int), axis=1)
    # The side on line i between lines j and k.
    length = np.abs(along[:, :, None] - along[:, None])
    edge = np.abs(before[:, :, None] - before[:, None])
    is_side = (edge > SIDE_SUPPORT * length) & (length > SHORTEST_SIDE * long_side)
    is_side &= (sines[:, :, None] > SQUARE) & (sines[:, None] > SQUARE)
    # A frame is two facing lines with two other facing lines as sides between them.
    facing = np.triu(sines < PARALLEL, 1)
    left, right = np.nonzero(facing)
    spans = is_side[:, left, right].T
    left, right, spans = (column[spans.sum(axis=1) > 1] for column in (left, right, spans))
    top, bottom = np.nonzero(facing)
    pair, other = np.nonzero(spans[:, top] & spans[:, bottom])
    sides = np.column_stack([top[other], right[pair], bottom[other], left[pair]])
    sides = sides[sides[:, 0] < sides[:, 3]]  # each frame was found twice
    each = (sides, np.roll(sides, 1, axis=1), np.roll(sides, -1, axis=1))
    lengths, edges = length[each], edge[each]
    aspect = _aspect(lengths)
    support = edges.sum(axis=1) / (lengths.sum(axis=1) + 1e-9)
    good = (
        is_side[each].all(axis=1)
        & (support > FRAME_SUPPORT)
        & (ASPECTS[0] < aspect)
        & (aspect < ASPECTS[1])
    )
    merits = support**1.5 * lengths.sum(axis=1) * np.exp(-3.0 * np.log(aspect / USUAL_ASPECT) ** 2)
    return points[each[:2]][good], merits[good]


def _share_inside(mask: Pixels, corners: Numbers) -> float:
    # The margin keeps the frame's own edges out.
    flatten = homography(corners, [[-2, -2], [17, -2], [17, 17], [-2, 17]])
    return float(cv2.warpPerspective(mask, flatten, (16, 16)).mean())
