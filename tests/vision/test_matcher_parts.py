import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.vision import specimens
from classifier.vision.matcher import DEFAULT_CALIBRATION, Calibration, Memo, refit
from classifier.vision.matcher.keypoints import find_keypoints
from classifier.vision.matcher.matcher import HINT_WEIGHT
from classifier.vision.matcher.memo import MOST_BYTES
from classifier.vision.matcher.personal import design_mask
from classifier.vision.matcher.pose import Pose
from idcurate.core.pictures import Picture, encode_jpeg

seeded = settings(derandomize=True, max_examples=30, deadline=None)
SIZE = (480, 320)
CORNERS = np.array([[100, 80], [700, 80], [700, 480], [100, 480]])


@pytest.fixture(scope="module")
def passport():
    design = next(design for design in specimens.make_designs(5) if design.is_passport)
    pixels = cv2.resize(specimens.reference_picture(design, "verso"), SIZE)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def drawn_cases(truth, count):
    chance, cases = np.random.default_rng(0), []
    for best, gap in chance.uniform(0, 1, (count, 2)) ** (1, 3):
        second = best * (1 - gap)
        shares = truth.probabilities([best, second])
        checked = chance.choice([1, 2, None], p=[*shares, max(0, 1 - sum(shares))])
        cases.append(([(1, best), (2, second)], checked))
    return cases


@seeded
@given(st.lists(st.floats(0, 1), max_size=8))
def test_probabilities_follow_the_scores_and_sum_to_at_most_one(scores):
    probabilities = DEFAULT_CALIBRATION.probabilities(sorted(scores))
    assert probabilities == sorted(probabilities)
    assert 0 <= sum(probabilities) <= 1 + 1e-9


def test_a_close_rival_casts_doubt_on_all_candidates_and_a_twin_does_not():
    alone, rivalled, twinned = (
        sum(DEFAULT_CALIBRATION.probabilities([0.5, second])) for second in (0, 0.4, 0.5)
    )
    assert rivalled < 0.9 < alone
    assert twinned == pytest.approx(alone)


def test_no_fit_lets_a_hint_make_a_twin_certain():
    sharp = replace(DEFAULT_CALIBRATION, sharpness=1000)
    assert 0.5 < sharp.probabilities([0.9, 0.9 - HINT_WEIGHT])[0] < 0.7


def test_a_dataset_whose_suggestions_are_all_right_gets_surer_ones():
    fitted = refit([([(1, 0.5), (2, 0.4)], 1)] * 500)
    assert fitted.probabilities([0.5, 0.4])[0] > 0.98


def test_a_refit_recovers_the_calibration_behind_many_cases():
    truth = Calibration(midpoint=0.2, slope=4, rivalry=1.5, sharpness=30)
    fitted = refit(drawn_cases(truth, 4000))
    assert fitted.to_json() == pytest.approx(truth.to_json(), rel=0.15)
    assert Calibration.from_json(json.loads(json.dumps(fitted.to_json()))) == fitted


def test_few_or_one_sided_cases_leave_the_default_nearly_alone():
    assert refit([]) == refit([([], None)]) == DEFAULT_CALIBRATION
    assert refit([([(1, 0.2)], 1)] * 500).midpoint == DEFAULT_CALIBRATION.midpoint
    few = refit(drawn_cases(Calibration(0.2, 4, 1.5, 30), 4))
    assert few.to_json() == pytest.approx(DEFAULT_CALIBRATION.to_json(), rel=0.15)


@seeded
@given(st.integers(0, 10_000))
def test_a_pose_is_recovered_in_spite_of_stray_points(seed):
    chance = np.random.default_rng(seed)
    truth = Pose.of_corners(SIZE, CORNERS + chance.uniform(-50, 50, (4, 2)))
    flat = chance.uniform((0, 0), SIZE, (60, 2))
    seen = truth.place(flat)
    seen[:10] += chance.uniform(-40, 40, (10, 2))
    fitted = Pose.fit(SIZE, flat, seen, (16, 6, 3))
    assert fitted.is_plausible
    assert np.abs(fitted.corners - truth.corners).max() < 4


@pytest.mark.parametrize(
    "corners", [CORNERS[::-1], CORNERS[[0, 2, 1, 3]], CORNERS / 30, CORNERS * (1, 0.2)]
)
def test_mirrored_crossed_tiny_and_squashed_poses_are_implausible(corners):
    assert not Pose.of_corners(SIZE, corners).is_plausible


def test_keypoints_turn_with_the_picture(passport):
    upright, turned = (find_keypoints(gray, 200) for gray in (passport, np.rot90(passport).copy()))
    pairs = cv2.BFMatcher().match(upright.descriptors, turned.descriptors)
    x, y = turned.frames[[pair.trainIdx for pair in pairs], :2].T
    misses = np.hypot(*(np.array([SIZE[0] - 1 - y, x]) - upright.frames[:, :2].T))
    assert len(misses) == 200
    assert np.mean(misses < 1) > 0.9


def test_the_portrait_and_the_zone_are_masked_and_the_heading_is_not(passport):
    mask = design_mask(passport)
    assert mask[:40].all()
    assert mask[270:305].mean() < 0.3
    assert min(mask[90:170, 40:100].mean(), mask[90:170, -100:-40].mean()) < 0.1
    x, y = find_keypoints(passport, 500, mask).frames[:, :2].round().astype(int).T
    assert mask[y, x].mean() > 0.97


def test_rows_of_text_that_pass_for_a_large_face_do_not_hide_the_versions_emblem():
    later = next(d for d in specimens.make_designs(6, 31) if d.code == "QMA-AO-01002")
    gray = Picture(encode_jpeg(specimens.reference_picture(later, "verso"))).gray(480)
    mask = design_mask(cv2.resize(gray, (480, 336), interpolation=cv2.INTER_CUBIC))
    assert mask[195:260, 20:80].all()
    assert not mask[110:170, 370:430].any()


def remembered(data, picture="a"):
    return {key: arrays[0].tolist() for key, arrays in Memo(data, picture).earlier("")}


@seeded
@given(st.integers(1, 60), st.integers(1, 255))
def test_a_damaged_memo_is_ignored_or_still_right(place, flips):
    memo = Memo(picture="a")
    memo.recall("key", lambda: [np.arange(6).reshape(2, 3)])
    data, right = memo.to_bytes(), {"key": [[0, 1, 2], [3, 4, 5]]}
    assert remembered(data) == right
    assert remembered(data, picture="b") == remembered(data[:-place]) == {}
    damaged = bytearray(data)
    damaged[-place] ^= flips
    assert remembered(bytes(damaged)) in ({}, right)


def test_a_full_memo_drops_what_was_used_longest_ago():
    memo = Memo(picture="a")
    for key in "abac":
        memo.recall(key, lambda: [np.zeros(MOST_BYTES // 2, np.uint8)])
    assert list(remembered(memo.to_bytes())) == ["a", "c"]
