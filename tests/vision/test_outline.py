import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.vision import specimens
from classifier.vision.outline import find_outlines
from classifier.vision.quads import overlap
from idcurate.core.geometry import whole
from idcurate.core.pictures import Picture, encode_jpeg

DESIGNS = specimens.make_designs(6)


def document(number):
    design = DESIGNS[number % len(DESIGNS)]
    return specimens.render(design, design.sides[0], 1)


def outline(pixels):
    picture = Picture(encode_jpeg(pixels))
    return next(iter(find_outlines(picture.gray(440), picture.size)), None)


def is_near(quad, truth):
    diagonal = np.linalg.norm(np.subtract(truth[0], truth[2]))
    return bool(quad) and np.linalg.norm(np.subtract(quad, truth), axis=1).max() < 0.03 * diagonal


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.integers(0, 1000))
def test_it_frames_a_document_on_a_scan_clockwise_from_the_top_left(seed):
    pixels, [truth] = specimens.on_sheet([document(seed)], seed)
    assert is_near(outline(pixels), truth)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.integers(0, 1000))
def test_it_frames_a_tilted_document_whose_contour_is_broken_by_a_pen(seed):
    corners = np.array([[300, 250], [1000, 250], [1000, 700], [300, 700]])
    truth = corners + np.random.default_rng(seed).uniform(-30, 30, (4, 2))
    card = document(seed)
    tilt = cv2.getPerspectiveTransform(np.float32(whole(card.shape[1::-1])), np.float32(truth))
    desk = np.broadcast_to(np.linspace(110, 160, 960)[:, None, None], (960, 1280, 3))
    pixels = np.ascontiguousarray(desk, np.uint8)
    cv2.warpPerspective(card, tilt, (1280, 960), pixels, borderMode=cv2.BORDER_TRANSPARENT)
    cv2.line(pixels, (700, 620), (900, 959), (240, 240, 240), 30)
    assert is_near(outline(pixels), truth)


@pytest.mark.parametrize("number", range(len(DESIGNS)))
def test_the_portrait_of_a_cropped_document_is_not_its_outline(number):
    pixels = document(number)
    frame = whole(pixels.shape[1::-1])
    quad = np.array(outline(pixels) or frame)
    assert (np.ptp(quad, axis=0) > 0.6 * np.array(frame[2])).all()


@pytest.mark.parametrize("shape", [(1, 1), (10, 10_000), (600, 800)])
def test_a_blank_picture_has_no_outline(shape):
    assert outline(np.full((*shape, 3), 200, np.uint8)) is None


def test_overlap_is_a_share_of_the_smaller_shape():
    square = np.array(whole((10, 10)))
    assert overlap(square, square * 3 - 5) == pytest.approx(1)
    assert overlap(square, square + np.array([5, 0])) == pytest.approx(0.5)
    assert overlap(square, square + 20) == 0
