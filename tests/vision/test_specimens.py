import pickle
import re

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.vision.specimens import (
    FAULTS,
    Photo,
    make_designs,
    not_a_document,
    on_sheet,
    photograph,
    reference_picture,
    render,
    swap_holder,
)
from classifier.vision.specimens.holders import check_digit, zone
from classifier.vision.specimens.layouts import make_layout
from classifier.vision.specimens.rendering import holder_of
from idcurate.core.geometry import quad_size, whole

seeds = st.integers(0, 2**32)
few = settings(derandomize=True, max_examples=12, deadline=None, database=None)
CARD, CARD_VERSION, PASSPORT, _, LICENCE = make_designs(5)


def likeness(pixels, quad, document):
    """How well the quad's content correlates with the document, as a whole or in detail."""
    size = (document.shape[1], document.shape[0])
    flatten = cv2.getPerspectiveTransform(np.float32(quad), np.float32(whole(size)))
    pair = [cv2.warpPerspective(pixels, flatten, size), document]
    small = [cv2.resize(each, (40, 26), interpolation=cv2.INTER_AREA) for each in pair]
    levels = [each.mean(axis=2) for each in small]
    details = [each - cv2.blur(each, (7, 7)) for each in levels]
    return max(np.corrcoef([each.ravel() for each in view])[0, 1] for view in (levels, details))


def changed(first, second):
    return cv2.absdiff(first, second).max(axis=2) > 20


def inside(mask, rect):
    left, top, width, height = rect
    return mask[top : top + height, left : left + width]


def test_thousands_of_designs_have_distinct_codes_of_no_real_country():
    codes = [design.code for design in make_designs(5000)]
    assert len(set(codes)) == 5000
    assert all(re.fullmatch(r"Q[M-Z][A-Z]-[A-Z]O-\d{5}", code) for code in codes)


def test_a_longer_catalog_starts_with_the_shorter_one_and_survives_pickling():
    assert pickle.loads(pickle.dumps(make_designs(30)))[:7] == make_designs(7)


@few
@given(seeds, st.integers(0, 40))
def test_every_side_is_drawn_the_same_each_time_and_differs_by_holder(seed, index):
    design = make_designs(index + 1, seed)[index]
    for side in design.sides:
        first = render(design, side, 1)
        make_layout.cache_clear()
        assert np.array_equal(first, render(design, side, 1))
        assert 0.02 < changed(first, render(design, side, 2)).mean() < 0.35
        assert max(reference_picture(design, side).shape) == 600


def test_a_passport_has_only_its_data_page():
    with pytest.raises(ValueError, match="has no recto"):
        render(PASSPORT, "recto", 0)


@pytest.mark.parametrize("side", CARD.sides)
def test_versions_differ_a_little_and_other_designs_a_lot(side):
    card, version, other = (make_layout(d, side).blank for d in (CARD, CARD_VERSION, LICENCE))
    assert 0.005 < changed(card, version).mean() < 0.04
    assert changed(card, other).mean() > 0.3


def test_check_digits_agree_with_the_examples_of_icao_9303():
    assert [check_digit(text) for text in ("520727", "AB2134<<<", "L898902C3")] == ["3", "5", "6"]


@given(st.integers(0, 10**6))
@settings(few, max_examples=50)
def test_zones_have_the_standard_lengths_and_right_check_digits(holder):
    person = holder_of(CARD, holder)
    names, page = zone(person, "QMA", passport=True)
    first, second, third = zone(person, "QMA", passport=False)
    assert [len(line) for line in (names, page, first, second, third)] == [44, 44, 30, 30, 30]
    checked = [page[:10], page[13:20], page[21:28], page[28:43], first[5:15], second[:7]]
    checked += [second[8:15], page[:10] + page[13:20] + page[21:]]
    checked += [first[5:] + second[:7] + second[8:15] + second[18:]]
    assert all(check_digit(text[:-1]) == text[-1] for text in checked)


@few
@given(seeds, st.sampled_from([(640, 480), (360, 640)]), st.booleans(), st.booleans())
def test_a_photo_shows_the_whole_document_at_its_quad(seed, size, any_rotation, tall):
    document = np.rot90(reference_picture(CARD, "recto"), int(tall)).copy()
    photo = photograph(document, seed, size, any_rotation=any_rotation)
    assert photo.pixels.shape == (size[1], size[0], 3)
    assert np.all((np.array(photo.quad) >= 0) & (np.array(photo.quad) <= size))
    assert likeness(photo.pixels, photo.quad, document) > 0.9
    again = photograph(document, seed, size, any_rotation=any_rotation)
    assert np.array_equal(photo.pixels, again.pixels)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_shows_is_repeatable_and_leaves_the_document_recognisable(name):
    document = reference_picture(CARD, "recto")
    photo = photograph(document, 1, (640, 480))
    before = photo.pixels.copy()
    spoiled = FAULTS[name](photo, 2)
    assert np.array_equal(photo.pixels, before)
    assert spoiled.pixels.dtype == np.uint8
    assert changed(spoiled.pixels[:480, :640], before).mean() > 0.01
    assert np.array_equal(spoiled.pixels, FAULTS[name](photo, 2).pixels)
    assert likeness(spoiled.pixels, spoiled.quad, document) > 0.4


@few
@given(seeds, st.sampled_from(["bend", "lens_distortion", "rotation"]), st.floats(0.2, 1.5))
def test_a_fault_that_moves_the_corners_moves_the_quad_with_them(seed, name, strength):
    quad = [[90, 70], [560, 100], [540, 400], [70, 380]]
    pixels = np.zeros((480, 640, 3), np.uint8)
    for corner in quad:
        cv2.circle(pixels, corner, 3, (255, 255, 255), -1)
    spoiled = FAULTS[name](Photo(pixels, quad), seed, strength=strength)
    assert all(spoiled.pixels[round(y), round(x), 0] > 200 for x, y in spoiled.quad)


def test_a_sheet_holds_each_document_at_true_size():
    documents = [render(CARD, "recto", 1), render(CARD, "verso", 1), render(PASSPORT, "verso", 1)]
    sheet, quads = on_sheet(documents, 3)
    millimetres = [quad_size(quad)[0] * 210 / sheet.shape[1] for quad in quads]
    assert millimetres == pytest.approx([85.6, 85.6, 125], abs=0.1)
    assert all(likeness(sheet, *pair) > 0.9 for pair in zip(quads, documents, strict=True))


def test_a_sheet_refuses_more_than_fits():
    with pytest.raises(ValueError, match="do not fit"):
        on_sheet([render(PASSPORT, "verso", 1)] * 4, 0)


def test_pictures_of_no_document_all_differ():
    assert len({not_a_document(seed).tobytes() for seed in range(8)}) == 8


def test_swapping_the_holder_changes_the_personal_parts_and_keeps_the_heading():
    document, layout = render(PASSPORT, "verso", 0), make_layout(PASSPORT, "verso")
    change = changed(document, swap_holder(document, 1))
    assert inside(change, layout.portrait).mean() > 0.3
    assert inside(change, layout.zone).mean() > 0.1
    assert inside(change, layout.fields["Surname"]).mean() > 0.02
    assert not change[:90].any()


@few
@given(seeds, st.integers(1, 700), st.integers(1, 700))
def test_swapping_the_holder_takes_a_picture_of_any_shape(seed, width, height):
    document = cv2.resize(reference_picture(PASSPORT, "verso"), (width, height))
    assert swap_holder(document, seed).shape == document.shape
