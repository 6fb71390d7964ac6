"""Find and describe a picture's keypoints.

Blobs on a pyramid, described by RootSIFT's histograms. OpenCV's SIFT doubles the picture and
describes one point at a time; whole-array operations give the same kind of answer in a fraction
of its time.
"""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels

Floats = NDArray[np.float32]

DIMENSIONS = 128
SMALLEST_LEVEL = 32
SMOOTHING = 1.2
MARGIN = 4
FAINTEST = 0.02
NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
CELL = 5  # a blob competes with those in the nine cells around it, of this many pixels each way
PATCH, PATCH_STEP = 12, 1.4
TURN_PATCH, TURN_STEP = 7, 1.5

# Freeing one large block makes glibc keep freed memory, which spares a page fault per array.
np.empty(30_000_000, np.uint8)

# Steps that a picture's keypoints are rounded to. They are finer than the index's own.
FRAME_STEPS, DESCRIPTOR_STEP = 1 / np.array([16, 16, 2, 256], np.float32), 12


class Keypoints(NamedTuple):
    frames: Floats  # rows of x, y, log2 of the size, angle in radians
    descriptors: Pixels  # rows of DIMENSIONS

    def in_steps(self) -> tuple[NDArray[np.int16], Pixels]:
        """Whole numbers that compress to under half the size."""
        frames = np.rint(self.frames / FRAME_STEPS).astype(np.int16)
        return frames, self.descriptors // np.uint8(DESCRIPTOR_STEP)

    @classmethod
    def of_steps(cls, frames: NDArray[np.int16], descriptors: Pixels) -> "Keypoints":
        middles = cv2.convertScaleAbs(descriptors, None, DESCRIPTOR_STEP, DESCRIPTOR_STEP // 2)
        placed = np.asarray(frames * FRAME_STEPS, np.float32)
        return cls(placed, np.asarray(middles) if len(frames) else descriptors)


def find_keypoints(gray: Pixels, count: int, mask: Pixels | None = None) -> Keypoints:
    """The `count` strongest, leaving out those where `mask` is 0."""
    levels = _pyramid(gray)
    peaks = [_Peaks(level, mask) for level in levels]
    strengths = np.concatenate([np.zeros(count + 1, np.float32), *(one.strengths for one in peaks)])
    cutoff = np.partition(strengths, -count - 1)[-count - 1]
    if strengths.max() <= cutoff:
        return Keypoints(np.empty((0, 4), np.float32), np.empty((0, DIMENSIONS), np.uint8))
    spots = [one.stronger_than(cutoff) for one in peaks]
    depths = np.repeat(np.arange(len(levels)), [len(part) for part in spots])
    blobs = np.column_stack([np.vstack(spots), depths]).astype(np.float32)
    stretch = np.divide(gray.shape, [level.shape for level in levels])[depths, ::-1]
    upright = _patches(levels, blobs, np.zeros_like(blobs[:, 0]), TURN_PATCH, TURN_STEP)
    across, down = (TURN_WINDOW @ slopes for slopes in _slopes(upright))
    angles = np.arctan2(down, across)[0]
    descriptors = _describe(_patches(levels, blobs, angles, PATCH, PATCH_STEP))
    frames = np.column_stack([(blobs[:, :2] + 0.5) * stretch - 0.5, depths / 2, angles])
    return Keypoints(frames.astype(np.float32), descriptors)


def _pyramid(gray: Pixels) -> list[Floats]:
    """Equally smooth copies, each √2 times smaller than the last."""
    levels: list[Floats] = []
    level = gray.astype(np.float32)
    while min(level.shape) >= SMALLEST_LEVEL:
        sigma = SMOOTHING / 2**0.5 if levels else SMOOTHING
        levels.append(np.asarray(cv2.GaussianBlur(level, (5, 5), sigma)))
        size = [round(side / 2 ** (len(levels) / 2)) for side in gray.shape[::-1]]
        level = np.asarray(cv2.resize(levels[-1], size))
    return levels


class _Peaks:
    """Where the Hessian's determinant peaks on one level.

    Strength is relative to the peaks nearby, so faint print holds its own against bold clutter.
    """

    def __init__(self, level: Floats, mask: Pixels | None) -> None:
        response = np.asarray(cv2.Sobel(level, -1, 2, 0, ksize=1), np.float32)
        response *= cv2.Sobel(level, -1, 0, 2, ksize=1)
        mixed = cv2.Sobel(level, -1, 1, 1, ksize=1, scale=0.25)
        response -= np.square(mixed, out=mixed)
        height, width = level.shape
        is_peak = (response >= cv2.dilate(response, NEIGHBOURHOOD)) & (response > FAINTEST)
        is_peak[:MARGIN] = is_peak[-MARGIN:] = is_peak[:, :MARGIN] = is_peak[:, -MARGIN:] = False
        if mask is not None:
            is_peak &= cv2.resize(mask, (width, height)) > 0
        self._response, self._width, self._at = response.ravel(), width, np.flatnonzero(is_peak)
        rows = self._at // width
        grid = (height // CELL + 1, width // CELL + 1)
        cells = rows // CELL * grid[1] + (self._at - rows * width) // CELL
        tops = self._response[self._at]
        energy = np.bincount(cells, tops, grid[0] * grid[1]).reshape(grid).astype(np.float32)
        around = cv2.blur(energy, (3, 3)).ravel()[cells]
        self.strengths = tops / (around + 0.3) ** 0.8

    def stronger_than(self, cutoff: float) -> Floats:
        """Rows of x and y, moved to the top of the parabola through their neighbours."""
        at = self._at[self.strengths > cutoff, None]
        steps = np.array([1, self._width])
        before, top, after = (self._response[index] for index in (at - steps, at, at + steps))
        offsets = (after - before) / (2 * (2 * top - before - after) + 1e-6)
        return np.asarray(at // steps % (self._width, len(self._response)) + offsets, np.float32)


def _patches(levels: list[Floats], blobs: Floats, angles: Floats, side: int, step: float) -> Floats:
    """Turned squares of `side` + 1 samples each way, with the blobs along the last axis."""
    ticks = (np.arange(side + 1, dtype=np.float32) - side / 2) * step
    across, down = np.tile(ticks, side + 1), np.repeat(ticks, side + 1)
    grid = np.column_stack([across, down, np.ones_like(down)])
    cos, sin = np.cos(angles), np.sin(angles)
    x, y = grid @ np.stack([cos, -sin, blobs[:, 0]]), grid @ np.stack([sin, cos, blobs[:, 1]])
    starts = np.searchsorted(blobs[:, 2], np.arange(len(levels) + 1))
    parts = [
        cv2.remap(
            level, x[:, start:end], y[:, start:end], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        for level, (start, end) in zip(levels, pairwise(starts), strict=True)
        if end > start
    ]
    return np.asarray(np.hstack(parts), np.float32).reshape(side + 1, side + 1, -1)


def _slopes(patches: Floats) -> tuple[Floats, Floats]:
    falling, rising = patches[1:, 1:] - patches[:-1, :-1], patches[:-1, 1:] - patches[1:, :-1]
    count = patches.shape[2]
    return (falling + rising).reshape(-1, count), (falling - rising).reshape(-1, count)


def _describe(patches: Floats) -> Pixels:
    across, down = _slopes(patches)
    slopes = np.stack([across, down, np.sqrt(across * across + down * down)])
    shares = DIRECTIONS @ slopes.reshape(3, -1)
    cv2.threshold(shares, 0, 0, cv2.THRESH_TOZERO, dst=shares)
    histograms = (CELLS @ shares.reshape(-1, *across.shape)).reshape(DIMENSIONS, -1)
    roots = np.sqrt(histograms / (histograms.sum(axis=0) + 1e-6))
    return np.ascontiguousarray(np.minimum(roots * 512, 255).T, np.uint8)


def _directions(count: int) -> Floats:
    """Times a slope and its steepness, then cut off at 0: its share of each direction."""
    angles = np.arange(count) * 2 * np.pi / count
    threshold = np.full(count, np.cos(1.1 * angles[1]))
    return np.column_stack([np.cos(angles), np.sin(angles), -threshold]).astype(np.float32)


def _cells(side: int, count: int, fade: float) -> Floats:
    """How much each pixel of a patch adds to each of `count` by `count` cells."""
    ticks = (np.arange(side) + 0.5) / side - 0.5
    centres = (np.arange(count)[:, None] + 0.5) / count - 0.5
    line = np.maximum(0, 1 - np.abs(ticks - centres) * count) * np.exp(-((ticks / fade) ** 2) / 2)
    return np.kron(line, line).astype(np.float32)


DIRECTIONS, CELLS, TURN_WINDOW = _directions(8), _cells(PATCH, 4, 0.5), _cells(TURN_PATCH, 1, 0.35)
