from random import Random

import numpy as np
import pytest

from classifier.vision import specimens
from classifier.vision.corners.finding import SIDE, find_corners
from classifier.vision.corners.scenes import Stage
from classifier.vision.corners.turning import sketch, upright
from idcurate.core.geometry import whole
from idcurate.core.pictures import Picture, encode_jpeg
from tests.support import DESIGNS, photo


def picture(pixels):
    return Picture(encode_jpeg(pixels))


def miss(quad, truth):
    diagonal = np.linalg.norm(np.subtract(truth[0], truth[2]))
    return np.linalg.norm(np.subtract(quad, truth), axis=1).max() / diagonal


def test_it_frames_most_photos_closely():
    photos = [photo(design, holder) for design in DESIGNS for holder in range(1, 4)]
    misses = [miss(find_corners(picture(each.pixels))[0], each.quad) for each in photos]
    assert np.sort(misses)[-4] < 0.04


def test_a_picture_that_is_all_document_is_framed_whole():
    flat = picture(specimens.render(DESIGNS[0], "recto", 1))
    [quad] = find_corners(flat)
    assert miss(quad, whole(flat.size)) < 0.04


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (1200, 900)])
def test_a_blank_picture_of_any_shape_has_no_document(shape):
    assert find_corners(picture(np.full((*shape, 3), 240, np.uint8))) == []


@pytest.mark.parametrize("first", range(4))
def test_the_reference_tells_the_top_left_corner(first):
    reference, shot = (
        picture(specimens.reference_picture(DESIGNS[0], "recto")),
        photo(DESIGNS[0], 1),
    )
    turned = shot.quad[first:] + shot.quad[:first]
    assert (
        upright(picture(shot.pixels), turned, sketch(reference, whole(reference.size))) == shot.quad
    )


def test_training_scenes_repeat_with_their_seed_and_some_have_no_document():
    stage = Stage(1, designs=2, grounds=3)
    scenes = [stage.scene(Random(seed)) for seed in range(60)]
    assert {(pixels.shape, mask.shape) for pixels, mask in scenes} == {
        ((SIDE, SIDE, 3), (SIDE, SIDE))
    }
    assert {bool(mask.any()) for _, mask in scenes} == {True, False}
    assert np.array_equal(stage.scene(Random(5))[0], scenes[5][0])
