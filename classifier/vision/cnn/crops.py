"""The network's input: real crops from a picture, and made-up ones from a reference."""

from random import Random

import cv2
import numpy as np

from classifier.vision.quads import homography, lying
from classifier.vision.specimens import FAULTS, Photo, other_holders
from classifier.vision.specimens.chance import array_stream, stream
from classifier.vision.specimens.drawing import blurred, hsv, resized, to_grey, to_pixels
from classifier.vision.specimens.photos import relit, room_light
from idcurate.core.geometry import Decodable, Pixels, Quad, quick_view, whole

CROP_SIZE = (192, 128)
EXAMPLES_PER_REFERENCE = 12
OTHER_HOLDERS = 9
REFERENCE_SIDE = 480
CORNER_ERROR = 0.018  # the most that an example's corners spread, as a share of the side
EVERYDAY_FAULTS = ["low_contrast", "uneven_light", "flare", "blur", "motion", "gaussian_noise"]


def crop(picture: Decodable, quad: Quad | None) -> Pixels:
    """The document as RGB of CROP_SIZE, long side across. The network takes either way up.

    Without corners, the whole picture is taken for the document.
    """
    return quick_view(picture, lying(quad or whole(picture.size)), CROP_SIZE)


def reference_examples(picture: Decodable, seed: int) -> list[Pixels]:
    """Crops as if from photos of the design: other holders, light, blur and corner error."""
    rng, reference = stream("examples", seed), picture.rgb(REFERENCE_SIDE)
    documents = list(other_holders(reference, [rng.getrandbits(48) for _ in range(OTHER_HOLDERS)]))
    documents += [reference] * (EXAMPLES_PER_REFERENCE - OTHER_HOLDERS)
    return [_in_other_light(_badly_cut(document, rng), rng) for document in documents]


def _badly_cut(document: Pixels, rng: Random) -> Pixels:
    size = (document.shape[1], document.shape[0])
    # Perspective can make a nearly square document look either wide or tall.
    corners = np.array(lying(whole(size), rng.uniform(0.85, 1.18)), np.float64)
    corners += (corners - corners.mean(axis=0)) * rng.uniform(-0.04, 0.03)
    corners += array_stream(rng).normal(0, rng.uniform(0.2, 1) * CORNER_ERROR, (4, 2)) * size
    large = (2 * CROP_SIZE[0], 2 * CROP_SIZE[1])
    desk = hsv(rng.random(), rng.uniform(0, 0.5), rng.uniform(0.1, 1))
    cut = cv2.warpPerspective(document, homography(corners, whole(large)), large, borderValue=desk)
    return resized(np.asarray(cut), CROP_SIZE)


def _in_other_light(pixels: Pixels, rng: Random) -> Pixels:
    grey = to_grey(pixels)[..., None].astype(np.float32)
    levels = np.clip(grey + (pixels - grey) * rng.uniform(0.5, 1.3), 0, 255) / 255
    cast = rng.uniform(0.65, 1.1) * array_stream(rng).uniform(0.9, 1.1, 3)
    lit = relit(to_pixels(255 * levels ** rng.uniform(0.7, 1.5)), room_light(rng) * cast)
    photo = Photo(blurred(lit, rng.uniform(0.2, 0.8)), whole(CROP_SIZE))
    for name in rng.sample(EVERYDAY_FAULTS, rng.randint(0, 2)):
        photo = FAULTS[name](photo, rng.getrandbits(48), strength=rng.uniform(0.1, 0.8))
    return photo.pixels
