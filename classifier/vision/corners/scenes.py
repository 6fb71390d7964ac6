"""Small made-up scenes with the area that their documents cover, to train the corner network.

Nothing here tries to look real. It varies so much that a real photo is one more variation.
"""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

from classifier.vision import specimens
from classifier.vision.corners.finding import SIDE
from classifier.vision.quads import homography
from classifier.vision.specimens import drawing, ornaments, scenery
from classifier.vision.specimens.chance import array_stream, clouds, sentence, stream
from classifier.vision.specimens.drawing import Colour, Points, hsv, to_pixels
from classifier.vision.specimens.holders import make_holder
from classifier.vision.specimens.photos import in_perspective, relit
from classifier.vision.specimens.portraits import portrait
from idcurate.core.geometry import Pixels, whole

DRAWN = 2 * SIDE
FACE_SIDE, GROUND = 240, (384, 384)
MARGIN = 0.15  # around a close-up, as a share of its side
SQUARE = np.array(whole((1, 1)), np.float64)


class Stage:
    """Holds the documents and grounds, which are dear to draw, and arranges them anew each time."""

    def __init__(self, seed: int, designs: int = 240, grounds: int = 500) -> None:
        rng = stream("stage", seed)
        self._faces = [
            drawing.scaled(specimens.render(design, side, rng.randint(1, 999)), FACE_SIDE)
            for design in specimens.make_designs(designs, seed)
            for side in design.sides
        ]
        self._faces += [_cover(rng) for _ in range(designs // 5)]
        self._grounds = [_ground(rng, self._faces) for _ in range(grounds)]
        page, _, keyboard, *_ = scenery.THINGS
        kinds = [*scenery.THINGS[:5], page, page, page, keyboard, keyboard]
        self._things = [_halved(rng.choice(kinds)(rng)) for _ in range(100)]

    def scene(self, rng: Random) -> tuple[Pixels, Pixels]:
        """RGB, and a mask that is 255 on documents, even where something lies over them."""
        face = self._face(rng)
        quads = rng.choices(PLACINGS, PLACING_WEIGHTS)[0](rng, face)
        canvas, mask = self._backdrop(rng), np.zeros((DRAWN, DRAWN), np.uint8)
        if len(quads) > 1 or rng.random() < 0.12:
            canvas[:] = hsv(rng.random(), rng.uniform(0, 0.06), rng.uniform(0.85, 1))
        for quad in quads:
            _underlay(rng, canvas, quad * DRAWN)
            for _ in range(rng.choice([0, 0, 1, 1, 2]) if len(quads) == 1 else 0):
                _beside(rng, canvas, rng.choice(self._things), quad * DRAWN)
            radius = rng.choice([0, rng.uniform(0.02, 0.05)]) * FACE_SIDE
            place = homography(whole(face.shape[1::-1]), quad * DRAWN - 0.5)
            scenery.lay(canvas, scenery.rounded_thing(face, radius), place, rng.uniform(0, 1.6))
            drawing.fill(mask, quad * DRAWN - 0.5, drawing.WHITE)
            _overlay(rng, canvas, quad * DRAWN)
            face = self._face(rng)
        small, covered = (drawing.resized(each, (SIDE, SIDE)) for each in (canvas, mask))
        return _through_camera(rng, small), covered

    def _face(self, rng: Random) -> Pixels:
        face = rng.choice(self._faces)
        if rng.random() < 0.5:  # or a dark heading would be taken for the mark of an edge
            height, width = face.shape[:2]
            top, left = round(height * rng.uniform(0.1, 0.25)), round(width * rng.uniform(0, 0.15))
            face = drawing.resized(face[top:, left:], (width, height))
        if rng.random() < 0.35:  # real designs have bands, boxes and patches right up to the edge
            face = _with_patches(rng, face)
        if rng.random() < 0.4:
            face = np.asarray(cv2.convertScaleAbs(face, alpha=0.75, beta=rng.uniform(40, 90)))
        return _recoloured(rng, face, 0.12)

    def _backdrop(self, rng: Random) -> Pixels:
        turn = rng.choice([0, 90, rng.uniform(0, 360)]) + rng.gauss(0, 4)
        middle = (rng.uniform(0, GROUND[0]), rng.uniform(0, GROUND[1]))
        move = cv2.getRotationMatrix2D(middle, turn, 0.45 * 3.5 ** rng.random())
        move[:, 2] += DRAWN / 2 - np.array(middle)
        ground = rng.choice(self._grounds)
        view = cv2.warpAffine(ground, move, (DRAWN, DRAWN), borderMode=cv2.BORDER_REFLECT)
        return _recoloured(rng, np.asarray(view), 0.3)


def _photographed(rng: Random, face: Pixels) -> list[Points]:
    frame = np.array([1, rng.choice([0.5625, 0.75, 0.75, 1, 1.33, 1.33, 1.41, 1.78])])
    turn = rng.choice([rng.gauss(0, 8), rng.gauss(0, 20), rng.uniform(-180, 180)])
    corners = in_perspective(rng, face, turn + rng.choice([0, 0, 0, 90, 180, 270]))
    corners -= corners.min(axis=0)
    corners *= rng.triangular(0.22, 1.12, 0.85) * (frame / corners.max(axis=0)).min()
    corners += (frame - corners.max(axis=0)) * (rng.uniform(-0.1, 1.1), rng.uniform(0, 1))
    return [corners / frame]


def _close_up(rng: Random, face: Pixels) -> list[Points]:
    error = array_stream(rng).normal(0, rng.choice([0.015, 0.03, 0.06]), (4, 2))
    return [np.roll((SQUARE + error + MARGIN) / (1 + 2 * MARGIN), rng.randrange(4), axis=0)]


def _cropped(rng: Random, face: Pixels) -> list[Points]:
    left, top, right, bottom = (rng.choice([-0.02, -0.02, rng.uniform(0, 0.06)]) for _ in range(4))
    corners = [(left, top), (1 - right, top), (1 - right, 1 - bottom), (left, 1 - bottom)]
    return [np.roll(corners, rng.choice([0, 0, 1, 2, 3]), axis=0)]


def _scanned(rng: Random, face: Pixels) -> list[Points]:
    size = np.array([1, 0.46]) * rng.uniform(0.36, 0.62)
    slant = np.array([[1, 0], [0, 1]]) + rng.gauss(0, 0.04) * np.array([[0, 0.7], [-1.4, 0]])
    places = [
        (rng.uniform(0.02, 0.96 - size[0]), top + rng.uniform(0, 0.17)) for top in (0.03, 0.52)
    ]
    quads = [SQUARE * size @ slant + place for place in places]
    return [quad[::-1, ::-1] for quad in quads] if rng.random() < 0.3 else quads


def _absent(rng: Random, face: Pixels) -> list[Points]:
    return []


Placing = Callable[[Random, Pixels], list[Points]]
PLACINGS: list[Placing] = [_photographed, _close_up, _cropped, _scanned, _absent]
PLACING_WEIGHTS = [56, 30, 5, 4, 5]


def _any_colour(rng: Random) -> Colour:
    return hsv(rng.random(), rng.random(), rng.choice([0.06, 1, rng.random(), rng.random()]))


def _skin(rng: Random) -> Colour:
    return hsv(rng.uniform(0, 0.08), rng.uniform(0.25, 0.6), rng.uniform(0.3, 0.95))


def _recoloured(rng: Random, pixels: Pixels, spread: float) -> Pixels:
    order = rng.sample(range(3), 3) if rng.random() < 0.5 else range(3)
    grey = np.full((3, 3), 1 / 3)
    mixing = grey + (np.eye(3)[list(order)] - grey) * rng.uniform(0.3, 1.8)
    gains = np.array([[rng.gauss(1, spread / 2)] for _ in range(3)]) * rng.gauss(0.97, spread)
    return np.asarray(cv2.transform(pixels, mixing * gains))


def _with_patches(rng: Random, face: Pixels) -> Pixels:
    face, (height, width) = face.copy(), face.shape[:2]
    for _ in range(rng.randint(1, 3)):
        across, down = rng.choice([(1, 0.2), (0.2, 1), (0.25, 0.3), (0.35, 0.6)])
        size = (round(across * width), round(down * height * rng.uniform(0.6, 1)))
        room = zip((width, height), size, strict=True)
        left, top = (
            rng.choice([0, side - used, rng.uniform(0, side - used)]) for side, used in room
        )
        area = np.full(size[::-1], 255, np.uint8)
        drawing.paint(face, area, _any_colour(rng), (left, top), rng.uniform(0.3, 0.95))
    return face


def _cover(rng: Random) -> Pixels:
    """A passport's: dark, with a little gold."""
    cover = drawing.plain(
        (338, 480), hsv(rng.random(), rng.uniform(0.4, 0.9), rng.uniform(0.15, 0.5))
    )
    arms = drawing.star((169, 230), rng.uniform(50, 85), rng.randint(5, 12), rng.uniform(0.4, 0.8))
    drawing.stroke(cover, arms, ornaments.GOLD, rng.randint(3, 9), closed=True)
    for top in (50, 90, 360, 400)[rng.randint(0, 1) :]:
        text, size = sentence(rng, rng.randint(1, 2)).upper(), rng.randint(18, 30)
        drawing.write(cover, text, (169, top), size, ornaments.GOLD, align=0.5, room=290)
    return drawing.scaled(cover, FACE_SIDE)


def _ground(rng: Random, faces: list[Pixels]) -> Pixels:
    kind = rng.random()
    if kind < 0.05:
        return drawing.resized(portrait(make_holder(rng)), GROUND)
    if kind < 0.4:
        ground = drawing.resized(scenery.desk(rng, (640, 640)), GROUND)
    elif kind < 0.55:
        picture, _ = rng.choice(scenery.THINGS[:3:2])(rng)  # a page or a keyboard, all over
        ground = drawing.resized(np.tile(picture, (2, 1, 1)), GROUND)
    else:
        cells = (rng.randint(2, 60), rng.randint(2, 60))
        relief = 1 + rng.uniform(0, 0.2) * clouds(rng, GROUND, cells)
        ground = to_pixels(relief[..., None] * _any_colour(rng))
    for _ in range(rng.choice([0, 6, 30, 90, 200, 300])):
        _litter(rng, ground)
    if rng.random() < 0.3:  # or anything finely printed would be taken for a document
        for _ in range(rng.randint(8, 50)):
            _shred(rng, ground, rng.choice(faces))
    return ground


def _shred(rng: Random, ground: Pixels, face: Pixels) -> None:
    height, width = face.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    points = array_stream(rng).normal(0.5, 0.16, (4, 2)) * (width, height)
    drawing.fill(mask, drawing.smooth(points), drawing.WHITE)
    move = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    move[:, 2] += np.array([rng.uniform(-width / 2, side - width / 2) for side in GROUND])
    scenery.lay(ground, (_recoloured(rng, face, 0.4), mask), np.vstack([move, (0, 0, 1)]), 1)


def _litter(rng: Random, ground: Pixels) -> None:
    centre, reach = np.array([rng.uniform(0, side) for side in GROUND]), 6 + 90 * rng.random() ** 3
    points = centre + array_stream(rng).normal(0, reach, (rng.randint(3, 5), 2))
    kind, colour = rng.randrange(5), _any_colour(rng)
    if kind == 0:
        drawing.fill(ground, points, colour)
    elif kind == 1:
        drawing.fill(ground, drawing.smooth(points), colour)
    elif kind == 2:
        cable = drawing.smooth(centre + 3 * (points - centre), closed=False)
        drawing.stroke(ground, cable, colour, rng.randint(1, 6))
    elif kind == 3:
        box = cv2.boxPoints((tuple(centre), (2 * reach, reach * rng.random()), rng.uniform(0, 180)))
        drawing.fill(ground, box, colour)
    else:
        drawing.write(ground, sentence(rng, 2), tuple(centre), rng.randint(10, 28), colour)


def _underlay(rng: Random, canvas: Pixels, quad: Points) -> None:
    """A palm, a sheet of paper or a wallet, whose edges compete with the document's."""
    if rng.random() < 0.22:
        middle = quad.mean(axis=0)
        shape = middle + (quad - middle) * rng.uniform(0.8, 1.7)
        shape += array_stream(rng).normal(0, 14, (4, 2)) + array_stream(rng).normal(0, 30, 2)
        if rng.random() < 0.4:
            drawing.fill(canvas, drawing.smooth(shape), _skin(rng))
        else:
            drawing.fill(canvas, shape, rng.choice([scenery.PAPER, _any_colour(rng)]))


def _halved(thing: scenery.Thing) -> scenery.Thing:
    picture, mask = (drawing.scaled(each, max(each.shape) / 2) for each in thing)
    return picture, mask


def _beside(rng: Random, canvas: Pixels, thing: scenery.Thing, quad: Points) -> None:
    """Printed things that touch a document are what it is most easily confused with."""
    picture, mask = thing
    middle, own = quad.mean(axis=0), np.array(mask.shape[::-1]) / 2
    scale = np.ptp(quad, axis=0).mean() * rng.uniform(0.6, 1.8) / FACE_SIDE
    move = np.vstack([cv2.getRotationMatrix2D(tuple(own), rng.uniform(0, 360), scale), (0, 0, 1)])
    side = rng.randrange(4)
    edge = quad[side] + (quad[side - 1] - quad[side]) * rng.random()
    move[:2, 2] += middle + (edge - middle) * rng.uniform(0.8, 1.8) - own
    tinted = _recoloured(rng, picture, 0.1)
    scenery.lay(canvas, (tinted, mask), move, rng.uniform(0, 2))


def _overlay(rng: Random, canvas: Pixels, quad: Points) -> None:
    """Fingers on its edge, and glare."""
    middle, colour = quad.mean(axis=0), rng.choice([_skin(rng), _skin(rng), _any_colour(rng)])
    for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 3])):
        side = rng.randrange(4)
        edge = quad[side] + (quad[side - 1] - quad[side]) * rng.random()
        outwards = edge - middle
        finger = [edge - outwards * rng.uniform(0, 0.3), edge + outwards * rng.uniform(0.3, 1.5)]
        drawing.stroke(canvas, finger, colour, round(np.ptp(quad) * rng.uniform(0.06, 0.16)) + 1)
    if rng.random() < 0.2:
        spot = np.zeros((16, 16), np.uint8)
        spot[5:11, 5:11] = 255
        size = (rng.randint(30, 160), rng.randint(30, 160))
        at = middle + (rng.choice(list(quad)) - middle) * rng.random() - np.array(size) / 2
        drawing.paint(canvas, drawing.resized(drawing.blurred(spot, 1.8), size), drawing.WHITE, at)


def _through_camera(rng: Random, pixels: Pixels) -> Pixels:
    light = rng.triangular(0.3, 1.25, 1) * (1 + rng.uniform(0, 0.2) * clouds(rng, (8, 8), (3, 3)))
    cast = [rng.gauss(1, 0.07) for _ in range(3)]
    pixels = relit(pixels, light[..., None] * cast)
    if rng.random() < 0.08:
        pixels = drawing.colourless(pixels)
    if rng.random() < 0.4:  # blurs, or below zero sharpens
        soft = rng.uniform(-0.8, 1)
        pixels = np.asarray(cv2.addWeighted(pixels, 1 - soft, drawing.blurred(pixels, 1), soft, 0))
    grain = array_stream(rng).integers(0, 1 + rng.choice([0, 4, 8, 16]), pixels.shape, np.uint8)
    contrast = rng.choice([1, rng.uniform(1, 1.4), rng.uniform(0.35, 1.3)])
    return np.asarray(cv2.addWeighted(pixels, contrast, grain, 1, 130 * (1 - contrast)))
