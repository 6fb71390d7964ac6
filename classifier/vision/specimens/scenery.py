"""What lies under and around a document: a surface with everyday things on it."""

from functools import lru_cache
from random import Random

import cv2
import numpy as np

from classifier.vision.specimens.chance import Field, clouds, sentence, stream
from classifier.vision.specimens.drawing import (
    INK,
    WHITE,
    Points,
    blend,
    blurred,
    fill,
    hsv,
    mix,
    oval,
    paint,
    plain,
    resized,
    rounded,
    stroke,
    to_pixels,
    write,
)
from idcurate.core.geometry import Pixels

Thing = tuple[Pixels, Pixels]  # its picture and its mask
DESK_SIDE = 640  # drawn small and enlarged, which also puts it slightly out of focus
WOODS = [(176, 128, 84), (124, 82, 54), (206, 170, 124), (88, 60, 44), (158, 104, 62)]
PAPER = (242, 240, 234)
KINDS_OF_PAGE = 12


def desk(rng: Random, size: tuple[int, int]) -> Pixels:
    scale = DESK_SIDE / max(size)
    width, height = (max(8, round(side * scale)) for side in size)
    canvas = rng.choice([_wood, _wood, _cloth, _stone])(rng, (width, height))
    start = rng.uniform(0, 2 * np.pi)
    for place, index in enumerate(sorted(rng.sample(range(len(THINGS)), rng.randint(3, 5)))):
        angle = start + 2.4 * place  # the golden angle keeps them apart
        reach = rng.uniform(0.44, 0.6)
        x, y = width * (0.5 + reach * np.cos(angle)), height * (0.5 + reach * np.sin(angle))
        picture, mask = THINGS[index](rng)
        middle = (mask.shape[1] / 2, mask.shape[0] / 2)
        move = np.vstack([cv2.getRotationMatrix2D(middle, rng.uniform(-70, 70), 1), (0, 0, 1)])
        move[:2, 2] += (x - middle[0], y - middle[1])
        lay(canvas, (picture, mask), move, 4)
    return resized(canvas, size)


def lay(canvas: Pixels, thing: Thing, homography: Points, lift: float) -> None:
    """Put a thing on the canvas, with the shadow of something `lift` pixels thick."""
    picture, mask = thing
    height, width = mask.shape
    corners = np.array([[(0, 0), (width, 0), (width, height), (0, height)]], np.float32)
    placed = cv2.perspectiveTransform(corners, homography)[0]
    left, top = np.maximum(placed.min(axis=0) - 4 * lift - 1, 0).astype(int)
    right, bottom = np.minimum(placed.max(axis=0) + 4 * lift + 1, canvas.shape[1::-1]).astype(int)
    if right <= left or bottom <= top:
        return
    size = (int(right - left), int(bottom - top))
    local = np.array([(1, 0, -left), (0, 1, -top), (0, 0, 1)]) @ homography
    cover = np.asarray(cv2.warpPerspective(mask, local, size), np.uint8)
    reach = 2 * round(lift) + 1
    shadow = np.asarray(cv2.blur(cv2.blur(cover, (reach, reach)), (reach, reach)), np.uint8)
    paint(canvas, shadow, (12, 10, 12), (left + lift / 2, top + lift), 0.55)
    warped = cv2.warpPerspective(picture, local, size, borderMode=cv2.BORDER_REPLICATE)
    blend(canvas, np.asarray(warped), cover, (left, top))


def rounded_thing(picture: Pixels, radius: float) -> Thing:
    height, width = picture.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    fill(mask, rounded((0, 0, width - 1, height - 1), radius), WHITE)
    return picture, mask


@lru_cache(KINDS_OF_PAGE)
def text_page(seed: int, width: int) -> Pixels:
    rng = stream("page", seed)
    page = plain((width, round(width * 1.414)), PAPER)
    size, margin = max(6, width // 38), width // 10
    write(page, sentence(rng, 3), (margin, margin), 2 * size, INK, room=width - 2 * margin)
    for y in range(margin + 4 * size, page.shape[0] - margin, round(size * 1.7)):
        if rng.random() < 0.85:
            text = sentence(rng, rng.randint(7, 11))
            write(page, text, (margin, y), size, (70, 72, 80), room=width - 2 * margin)
    return page


def _tinted(colour: tuple[int, ...], relief: Field) -> Pixels:
    return np.asarray(cv2.merge([to_pixels((1 + relief) * level) for level in colour]))


def _wood(rng: Random, size: tuple[int, int]) -> Pixels:
    across = np.arange(size[1], dtype=np.float32)[:, None]
    rings = np.sin(across / rng.uniform(1.5, 4) + 5 * clouds(rng, size, (3, 7)))
    relief = 0.035 * rings + 0.04 * clouds(rng, size, (10, 260)) + 0.05 * clouds(rng, size, (3, 16))
    plank = rng.randint(130, 400)
    relief[rng.randrange(plank) :: plank] -= 0.4
    return _tinted(rng.choice(WOODS), relief)


def _cloth(rng: Random, size: tuple[int, int]) -> Pixels:
    weave = clouds(rng, size, (420, 50)) + clouds(rng, size, (50, 320))
    colour = hsv(
        rng.choice([0.02, 0.1, 0.4, 0.55, 0.62]), rng.uniform(0.1, 0.5), rng.uniform(0.3, 0.7)
    )
    return _tinted(colour, 0.04 * weave + 0.04 * clouds(rng, size, (7, 5)))


def _stone(rng: Random, size: tuple[int, int]) -> Pixels:
    swirl = clouds(rng, size, (4, 4)) + 0.2 * clouds(rng, size, (18, 14))
    veins = np.exp(-12 * np.abs(swirl + 0.05 * clouds(rng, size, (70, 50))))
    relief = rng.choice((-0.16, 0.2)) * veins + 0.03 * swirl + 0.03 * clouds(rng, size, (300, 220))
    return _tinted(hsv(rng.choice([0.1, 0.6]), 0.08, rng.uniform(0.25, 0.8)), relief)


def _page(rng: Random) -> Thing:
    return rounded_thing(text_page(rng.randrange(KINDS_OF_PAGE), 380), 0)


def _notebook(rng: Random) -> Thing:
    cover = hsv(rng.random(), rng.uniform(0.3, 0.6), rng.uniform(0.25, 0.6))
    picture = _tinted(cover, 0.03 * clouds(rng, (250, 350), (120, 170)))
    stroke(picture, rounded((9, 9, 232, 332), 8), mix(cover, WHITE, 0.25), closed=True)
    stroke(picture, [(212, 0), (212, 350)], mix(cover, INK, 0.6), 9)
    return rounded_thing(picture, 12)


def _keyboard(rng: Random) -> Thing:
    body, key, letter = rng.choice([((186, 188, 192), PAPER, INK), (INK, (52, 54, 60), PAPER)])
    picture = plain((490, 202), body)
    for row, letters in enumerate(["1234567890", "QWERTYUIOP", "ASDFGHJKL;", "ZXCVBNM,./"]):
        for place, character in enumerate(letters):
            left, top = 8 + 48 * place, 8 + 48 * row
            fill(picture, rounded((left, top, 41, 41), 6), key)
            write(picture, character, (left + 20, top + 10), 15, letter, align=0.5)
    return rounded_thing(picture, 12)


def _phone(rng: Random) -> Thing:
    picture = plain((150, 304), hsv(rng.random(), 0.15, 0.45))
    fill(picture, rounded((4, 4, 141, 295), 19), (14, 15, 20))
    fill(picture, [(8, 60), (141, 150), (141, 215), (8, 125)], (26, 28, 36))
    fill(picture, rounded((55, 13, 40, 9), 4), (2, 2, 4))
    return rounded_thing(picture, 22)


def _cup(rng: Random) -> Thing:
    glaze = rng.choice([PAPER, hsv(rng.random(), 0.35, 0.7)])
    picture = plain((200, 200), glaze)
    fill(picture, oval((102, 104), 76), mix(glaze, INK, 0.25))
    picture = blurred(picture, 4)
    fill(picture, rounded((150, 90, 42, 20), 9), mix(glaze, WHITE, 0.4))
    rings = [(68, mix(glaze, WHITE, 0.5)), (61, mix(glaze, INK, 0.15)), (54, (150, 104, 62))]
    for radius, colour in [*rings, (50, (66, 38, 22))]:
        fill(picture, oval((100, 100), radius), colour)
    stroke(picture, oval((100, 100), 42)[38:45], (150, 128, 112), 2)
    return rounded_thing(picture, 99)


def _pen(rng: Random) -> Thing:
    barrel = hsv(rng.choice([0, 0.12, 0.6]), rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.8))
    picture = plain((300, 18), barrel)
    picture[:, :34] = picture[:, 200:206] = picture[6:11, 222:290] = (196, 198, 204)
    roundness = 0.45 + 0.75 * np.sin(np.linspace(0.4, 3, 18))[:, None, None]
    mask = np.zeros((18, 300), np.uint8)
    fill(mask, [(0, 9), (34, 1), (295, 1), (299, 9), (295, 16), (34, 16)], WHITE)
    return to_pixels(picture * roundness), mask


def _coin(rng: Random) -> Thing:
    metal = rng.choice([(190, 160, 92), (176, 178, 182), (168, 112, 76)])
    picture = plain((60, 60), metal)
    stroke(picture, oval((29.5, 29.5), 24), mix(metal, INK, 0.35))
    write(picture, rng.choice(["5", "10", "20"]), (30, 12), 27, mix(metal, INK, 0.4), align=0.5)
    return rounded_thing(picture, 29)


THINGS = [_page, _notebook, _keyboard, _phone, _cup, _pen, _pen, _coin]
