"""Ways to spoil a photo, after section 4.1.1 of Vilas's thesis (2018).

Each takes a photo and a seed, and returns a photo whose quad is still right. At `strength` 1 the
fault is plain to see and a person can still tell the design. Sizes follow the document's.
"""

from collections.abc import Callable
from random import Random
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import ArrayLike

from classifier.vision.quads import UNIT_SQUARE, homography
from classifier.vision.specimens.chance import array_stream, clouds, stream
from classifier.vision.specimens.drawing import (
    WHITE,
    Points,
    blurred,
    fill,
    mix,
    oval,
    paint,
    resized,
    smooth,
    stroke,
    to_grey,
    to_pixels,
)
from classifier.vision.specimens.photos import Photo, relit
from classifier.vision.specimens.portraits import SKINS
from idcurate.core.geometry import quad_size

Spoil = Callable[[Photo, Random, float], Photo]


class Fault(Protocol):
    def __call__(self, photo: Photo, seed: int, *, strength: float = 1) -> Photo: ...


FAULTS: dict[str, Fault] = {}


def _fault(spoil: Spoil) -> Spoil:
    def seeded(photo: Photo, seed: int, *, strength: float = 1) -> Photo:
        return spoil(photo, stream(spoil.__name__, seed), strength)

    FAULTS[spoil.__name__] = seeded
    return spoil


def _length(photo: Photo) -> float:
    return max(quad_size(photo.quad))


def _size(photo: Photo) -> tuple[int, int]:
    return photo.pixels.shape[1], photo.pixels.shape[0]


def _on_document(photo: Photo, points: ArrayLike) -> Points:
    """From shares of the document's width and height to the photo's pixels."""
    onto_photo = homography(UNIT_SQUARE, photo.quad)
    return np.asarray(cv2.perspectiveTransform(np.array([points], np.float64), onto_photo)[0])


def _offsets(photo: Photo, centre: ArrayLike, step: int = 1) -> Points:
    """Each pixel's place relative to `centre`, in document lengths."""
    grid = np.meshgrid(*(np.arange(0, side, step, dtype=np.float32) for side in _size(photo)))
    return np.asarray((np.dstack(grid) - np.asarray(centre, np.float32)) / _length(photo))


def _with_levels(photo: Photo, levels: ArrayLike) -> Photo:
    return Photo(to_pixels(levels), photo.quad)


def _displaced(photo: Photo, source_of: Callable[[Points], Points]) -> Photo:
    """Each pixel is read from `source_of` its place. The corners are found by iteration."""
    sources = source_of(_offsets(photo, (0, 0)) * _length(photo)).astype(np.float32)
    pixels = cv2.remap(
        photo.pixels, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    corners = np.array(photo.quad, np.float64)
    for _ in range(40):
        corners += 0.5 * (photo.quad - source_of(corners))
    return Photo(np.asarray(pixels), corners.tolist())


@_fault
def low_contrast(photo: Photo, rng: Random, strength: float) -> Photo:
    grey = np.float32(rng.uniform(100, 170))
    return _with_levels(photo, grey + (photo.pixels - grey) * 0.3**strength)


@_fault
def bend(photo: Photo, rng: Random, strength: float) -> Photo:
    start, end, top, bottom = _on_document(photo, [(0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1)])
    along = (end - start) / np.sum((end - start) ** 2)
    sag = (bottom - top) * rng.choice((-1, 1)) * rng.uniform(0.06, 0.09) * strength

    def source_of(points: Points) -> Points:
        share = np.clip((points - start) @ along, -0.3, 1.3)
        return np.asarray(points + np.sin(np.pi * share)[..., None] * sag)

    return _displaced(photo, source_of)


@_fault
def scratches(photo: Photo, rng: Random, strength: float) -> Photo:
    pixels, length = photo.pixels.copy(), _length(photo)
    stains, lines = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for _ in range(round(6 * strength)):
        centre = (rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.9))
        blot = oval(centre, rng.uniform(0.02, 0.07), rng.uniform(0.03, 0.09))
        fill(stains, _on_document(photo, blot), WHITE)
    paint(pixels, blurred(stains, length / 150), (112, 84, 48), opacity=0.45)
    for _ in range(round(45 * strength)):
        steps = array_stream(rng)
        path = steps.random(2) + steps.normal(0, 0.1, (3, 2)).cumsum(axis=0)
        curve = _on_document(photo, smooth(np.clip(path, 0.01, 0.99), closed=False))
        stroke(lines, curve, WHITE, max(1, round(length * rng.uniform(0.001, 0.004))))
    paint(pixels, lines, (240, 238, 232), opacity=0.85)
    return Photo(pixels, photo.quad)


@_fault
def uneven_light(photo: Photo, rng: Random, strength: float) -> Photo:
    angle = rng.uniform(0, 2 * np.pi)
    edge = _on_document(photo, [(rng.uniform(0.35, 0.65), rng.uniform(0.35, 0.65))])[0]
    depth = _offsets(photo, edge, 8) @ (np.cos(angle), np.sin(angle))
    lit = 0.5 + 0.5 * np.tanh(depth / rng.uniform(0.05, 0.25))
    gain = (0.3 + 0.9 * lit) ** strength
    return Photo(relit(photo.pixels, np.dstack([gain] * 3)), photo.quad)


@_fault
def flare(photo: Photo, rng: Random, strength: float) -> Photo:
    spot = _on_document(photo, [(rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.8))])[0]
    offsets = _offsets(photo, spot, 4)
    distance = np.linalg.norm(offsets, axis=2)
    ghost = np.linalg.norm(offsets - (rng.uniform(-0.3, 0.3), rng.uniform(-0.2, 0.2)), axis=2)
    glow = 1.1 * np.exp(-((distance / 0.13) ** 2)) + 0.45 * np.exp(-distance / 0.4)
    veil = resized(to_pixels(255 * strength * (glow + 0.15 * (ghost < 0.07))), _size(photo))
    pixels = photo.pixels.copy()
    paint(pixels, veil, (255, 252, 240))
    return Photo(pixels, photo.quad)


@_fault
def blur(photo: Photo, rng: Random, strength: float) -> Photo:
    sigma = _length(photo) * rng.uniform(0.0035, 0.0045) * strength
    return Photo(blurred(photo.pixels, max(sigma, 0.1)), photo.quad)


@_fault
def gaussian_noise(photo: Photo, rng: Random, strength: float) -> Photo:
    noise = array_stream(rng).standard_normal(photo.pixels.shape, np.float32)
    return _with_levels(photo, photo.pixels + 28 * strength * noise)


@_fault
def laplacian_noise(photo: Photo, rng: Random, strength: float) -> Photo:
    noise = array_stream(rng).laplace(0, 20 * strength, photo.pixels.shape)
    return _with_levels(photo, photo.pixels + noise)


@_fault
def poisson_noise(photo: Photo, rng: Random, strength: float) -> Photo:
    per_photon = max(5 * strength**2, 0.01)
    return _with_levels(photo, array_stream(rng).poisson(photo.pixels / per_photon) * per_photon)


@_fault
def multiplicative_noise(photo: Photo, rng: Random, strength: float) -> Photo:
    noise = array_stream(rng).standard_normal(photo.pixels.shape, np.float32)
    return _with_levels(photo, photo.pixels * (1 + 0.18 * strength * noise))


@_fault
def salt_and_pepper(photo: Photo, rng: Random, strength: float) -> Photo:
    luck, pixels = array_stream(rng).random(photo.pixels.shape[:2]), photo.pixels.copy()
    pixels[luck < 0.03 * strength] = 0
    pixels[luck > 1 - 0.03 * strength] = 255
    return Photo(pixels, photo.quad)


@_fault
def motion(photo: Photo, rng: Random, strength: float) -> Photo:
    reach, angle = _length(photo) * 0.009 * strength, rng.uniform(0, np.pi)
    middle = int(reach) + 2
    trail = np.zeros((2 * middle + 1, 2 * middle + 1), np.uint8)
    step = reach * np.array([np.cos(angle), np.sin(angle)])
    stroke(trail, [middle - step, middle + step], WHITE)
    return Photo(np.asarray(cv2.filter2D(photo.pixels, -1, trail / trail.sum())), photo.quad)


@_fault
def pixelation(photo: Photo, rng: Random, strength: float) -> Photo:
    block = max(1.0, _length(photo) / rng.uniform(130, 160) * strength)
    width, height = (max(1, round(side / block)) for side in _size(photo))
    coarse = resized(photo.pixels, (width, height))
    pixels = cv2.resize(coarse, _size(photo), interpolation=cv2.INTER_NEAREST_EXACT)
    return Photo(np.asarray(pixels), photo.quad)


@_fault
def lens_distortion(photo: Photo, rng: Random, strength: float) -> Photo:
    centre = np.array(_size(photo)) / 2
    barrel = rng.uniform(0.25, 0.35) * strength / np.sum(centre**2)

    def source_of(points: Points) -> Points:
        offset = points - centre
        return np.asarray(centre + offset * (1 + barrel * np.sum(offset**2, -1, keepdims=True)))

    return _displaced(photo, source_of)


@_fault
def rotation(photo: Photo, rng: Random, strength: float) -> Photo:
    """By any angle. The frame keeps its size unless the document needs more."""
    move = cv2.getRotationMatrix2D((0, 0), rng.uniform(-180, 180) * strength, 1)
    corners = np.array(photo.quad) @ move[:, :2].T
    low, high = corners.min(axis=0), corners.max(axis=0)
    width, height = np.maximum(_size(photo), 1.08 * (high - low)).astype(int).tolist()
    move[:, 2] = (np.array([width, height]) - low - high) / 2
    pixels = cv2.warpAffine(photo.pixels, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return Photo(np.asarray(pixels), (corners + move[:, 2]).tolist())


@_fault
def partial_cover(photo: Photo, rng: Random, strength: float) -> Photo:
    """Three fingers or a slip of paper hide about a fifth of the document, from one edge."""
    pixels, middle = photo.pixels.copy(), rng.uniform(0.3, 0.7)
    if rng.random() < 0.5:
        reach = 0.4 * strength
        slip = [(-0.2, middle - 0.3), (reach, middle - 0.25), (reach, middle + 0.25)]
        shapes, colour = [np.array([*slip, (-0.2, middle + 0.3)])], (238, 226, 150)
    else:
        tips = [(0.36, -0.17), (0.45, 0), (0.39, 0.17)]
        shapes = [oval((-0.1, middle + y), x * strength + 0.1, 0.095) for x, y in tips]
        colour = rng.choice(SKINS)
    flipped, sideways = rng.random() < 0.5, rng.random() < 0.5
    for shape in shapes:
        placed = (1 - shape if flipped else shape)[:, :: -1 if sideways else 1]
        outline = _on_document(photo, placed)
        fill(pixels, outline, colour)
        stroke(pixels, outline, mix(colour, (0, 0, 0), 0.25), 2, closed=True)
    return Photo(pixels, photo.quad)


@_fault
def photocopy(photo: Photo, rng: Random, strength: float) -> Photo:
    """No colour, harsh tones, toner grain and streaks."""
    width, height = _size(photo)
    grey = blurred(to_grey(photo.pixels), 0.9)
    inside = np.zeros_like(grey)
    fill(inside, photo.quad, WHITE)
    middle = 0.78 * cv2.mean(grey, inside)[0] + 1
    grain = clouds(rng, (width, height), (width // 2 + 1, height // 2 + 1))
    toner = strength * (9 * grain + 4 * clouds(rng, (width, height), (90, 2)))
    levels = 135 + 115 * np.tanh((1 + 2 * strength) * (grey + toner - middle) / middle)
    return _with_levels(photo, np.dstack([levels] * 3))
