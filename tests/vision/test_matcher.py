import io
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from classifier.vision import specimens
from classifier.vision.matcher import (
    Base,
    Entry,
    Hints,
    Matcher,
    Memo,
    ReferenceFeatures,
    build_base,
    describe,
)
from classifier.vision.matcher.inquiry import PROMISING
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg

DESIGNS = specimens.make_designs(14)
SIDES = [(number, side) for number, design in enumerate(DESIGNS) for side in design.sides]
ENTRIES = {
    reference: Entry(number, design.issuer, design.category, design.first_issued.year)
    for reference, (number, _) in enumerate(SIDES)
    for design in [DESIGNS[number]]
}
REVISED = {design.seed for design in DESIGNS if design.version > 1}
VERSIONS = [number for number, design in enumerate(DESIGNS) if design.seed in REVISED]
CARD, OTHER_CARD, *_ = (
    number
    for number, design in enumerate(DESIGNS)
    if design.seed not in REVISED and not design.is_passport
)


def picture(pixels):
    return Picture(encode_jpeg(pixels))


def document(number, side=0, holder=1):
    return specimens.render(DESIGNS[number], DESIGNS[number].sides[side], holder)


def photo_of(number, seed=0):
    return picture(specimens.photograph(document(number), seed).pixels)


def noise(width, height, spread):
    levels = np.random.default_rng(0).integers(0, spread, (height, width), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(levels).save(buffer, "PNG", compress_level=0)
    return Picture(buffer.getvalue())


def answer(match):
    return match.candidates[0].design if match.known else None


def without(*designs):
    return {key: entry for key, entry in ENTRIES.items() if entry.design not in designs}


def corner_error(quad, truth):
    misses = np.linalg.norm(np.subtract(quad, truth), axis=1)
    return misses.max() / np.linalg.norm(np.subtract(truth[0], truth[2]))


@pytest.fixture(scope="module")
def features():
    return {
        reference: describe(picture(specimens.reference_picture(DESIGNS[number], side)))
        for reference, (number, side) in enumerate(SIDES)
    }


@pytest.fixture(scope="module")
def base(features, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    build_base(features.items(), folder)
    return Base.load(folder)


@pytest.fixture(scope="module")
def matcher(base):
    return Matcher(base, {}, ENTRIES)


@settings(derandomize=True, max_examples=12, deadline=None)
@given(number=st.integers(0, len(DESIGNS) - 1), seed=st.integers(0, 1000))
def test_it_finds_the_design_and_corners_of_another_holder_at_any_angle(matcher, number, seed):
    photo = specimens.photograph(document(number, holder=1 + seed), seed, any_rotation=True)
    match = matcher.identify(picture(photo.pixels))
    assert answer(match) == number
    assert corner_error(match.quad, photo.quad) < 0.02
    probabilities = [candidate.probability for candidate in match.candidates]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) <= 1 + 1e-9
    assert len({candidate.design for candidate in match.candidates}) == 5


@pytest.mark.parametrize("fault", specimens.FAULTS)
def test_it_sees_through_each_fault(matcher, fault):
    photo = specimens.FAULTS[fault](specimens.photograph(document(CARD), 3), 3)
    assert answer(matcher.identify(picture(photo.pixels))) == CARD


@pytest.mark.parametrize("number", VERSIONS)
def test_it_tells_versions_apart(matcher, number):
    match = matcher.identify(photo_of(number))
    assert answer(match) == number
    assert not match.twins


def test_the_machine_readable_zone_does_not_decide(matcher):
    forged, donor = document(CARD, side=1).copy(), document(OTHER_CARD, side=1, holder=0)
    zone = np.s_[round(0.66 * len(forged)) :]
    forged[zone] = donor[zone]
    assert answer(matcher.identify(picture(forged))) == CARD
    forged[: zone.start] = 230
    assert answer(matcher.identify(picture(forged))) is None


@pytest.mark.parametrize("seed", range(4))
def test_what_is_no_document_is_unknown(matcher, seed):
    match = matcher.identify(picture(specimens.not_a_document(seed)))
    assert not match.known
    assert all(candidate.probability < 0.5 for candidate in match.candidates)


def test_a_reference_left_out_of_the_entries_is_never_offered(base):
    pixels, [truth] = specimens.on_sheet([document(CARD)], 0)
    match = Matcher(base, {}, without(CARD)).identify(picture(pixels), top=8)
    assert not match.known
    assert len(match.candidates) == 8
    assert CARD not in {candidate.design for candidate in match.candidates}
    assert corner_error(match.quad, truth) < 0.03


def test_additions_answer_beside_a_base_and_alone(features, tmp_path):
    added = {key: one for key, one in features.items() if ENTRIES[key].design == CARD}
    build_base(((key, one) for key, one in features.items() if key not in added), tmp_path)
    base = Base.load(tmp_path)
    assert base.references == features.keys() - added.keys()
    assert answer(Matcher(base, added, ENTRIES).identify(photo_of(CARD))) == CARD
    assert answer(Matcher(base, added, ENTRIES).identify(photo_of(OTHER_CARD))) == OTHER_CARD
    assert answer(Matcher(None, added, ENTRIES).identify(photo_of(CARD))) == CARD


def test_many_promoted_scans_do_not_crowd_out_another_version(base):
    first, second = VERSIONS[:2]
    added = {100 + n: describe(picture(document(first, holder=2 + n))) for n in range(12)}
    matcher = Matcher(base, added, ENTRIES | dict.fromkeys(added, Entry(first)))
    assert answer(matcher.identify(photo_of(first))) == first
    assert answer(matcher.identify(photo_of(second))) == second


def test_twins_share_the_probability_and_a_hint_only_orders_them(base, features):
    original = SIDES.index((CARD, "recto"))
    twin = replace(ENTRIES[original], design=99, issuer="XXX")
    matcher = Matcher(base, {100: features[original]}, ENTRIES | {100: twin})
    match = matcher.identify(photo_of(CARD))
    assert match.twins
    assert {one.design for one in match.candidates[:2]} == {CARD, 99}
    assert [one.probability for one in match.candidates[:2]] == pytest.approx([0.5, 0.5], abs=0.01)
    hinted = matcher.identify(photo_of(CARD), Hints(issuer="XXX"))
    assert answer(hinted) == 99
    assert hinted.candidates[0].probability < 0.7


@pytest.mark.parametrize(
    "hints", [Hints(issuer=DESIGNS[-1].issuer), Hints(category="Z"), Hints(year=1950)]
)
def test_a_wrong_hint_neither_changes_an_answer_nor_makes_one(base, matcher, hints):
    assert answer(matcher.identify(photo_of(VERSIONS[1]), hints)) == VERSIONS[1]
    assert answer(Matcher(base, {}, without(CARD)).identify(photo_of(CARD), hints)) is None


def test_a_hint_narrows_the_nearest_candidates_of_an_unknown_picture(base):
    entries = {
        key: replace(entry, issuer="ODD" if entry.design % 2 else "EVE")
        for key, entry in without(CARD).items()
    }
    for issuer, rest in ("ODD", 1), ("EVE", 0):
        match = Matcher(base, {}, entries).identify(photo_of(CARD), Hints(issuer), top=6)
        narrowed = [one.design % 2 for one in match.candidates if one.score < PROMISING]
        assert narrowed
        assert set(narrowed) == {rest}


def test_it_finds_every_document_on_a_sheet(base):
    cards = [document(CARD), document(CARD, side=1), document(CARD, holder=2), document(OTHER_CARD)]
    pixels, truths = specimens.on_sheet(cards, 1)
    matcher = Matcher(base, {}, without(OTHER_CARD))
    matches = matcher.find_all(picture(pixels))
    assert [answer(match) for match in matches] == [CARD, CARD, CARD, None]
    assert matches[0] == matcher.identify(picture(pixels))
    for truth in truths:
        assert min(corner_error(match.quad, truth) for match in matches) < 0.03


def test_it_finds_two_documents_among_clutter(matcher):
    photos = [specimens.photograph(document(number), number) for number in (CARD, OTHER_CARD)]
    matches = matcher.find_all(picture(np.vstack([photo.pixels for photo in photos])))
    assert {answer(match) for match in matches} == {CARD, OTHER_CARD}


@pytest.mark.parametrize("seed", range(4))
def test_clutter_is_not_a_second_document(matcher, seed):
    assert len(matcher.find_all(photo_of(CARD, seed))) == 1


def test_it_answers_in_forked_children_after_a_build(matcher):
    photos = [photo_of(CARD), photo_of(OTHER_CARD)]
    assert list(parallel_map(matcher.identify, photos)) == list(map(matcher.identify, photos))


class Undecodable:
    def __init__(self, picture):
        self.size = picture.size


def test_a_memo_gives_the_same_answers_without_the_pixels(matcher):
    sheet, _ = specimens.on_sheet([document(CARD), document(VERSIONS[0])], 1)
    for one in picture(sheet), picture(specimens.not_a_document(2)), noise(33, 33, 1):
        memo = Memo()
        matches = matcher.find_all(one, memo=memo)
        again = Memo(memo.to_bytes())
        assert matcher.find_all(Undecodable(one), memo=again) == matches
        assert list(map(answer, matches)) == list(map(answer, matcher.find_all(one)))
        assert not again.has_grown


@pytest.mark.parametrize("number", [CARD, *VERSIONS[:2]])
def test_a_memo_follows_a_design_into_and_out_of_the_catalog(base, matcher, number):
    photo, memo = photo_of(number), Memo()
    lacking = Matcher(base, {}, without(number))
    for asked in lacking, matcher, lacking:
        memo = Memo(memo.to_bytes())
        assert answer(asked.identify(photo, memo=memo)) == answer(asked.identify(photo))
    assert answer(matcher.identify(Undecodable(photo), memo=memo)) == number


def test_a_memo_does_not_outlive_the_picture_of_a_reference(features):
    own, other = (features[SIDES.index((number, "recto"))] for number in (CARD, OTHER_CARD))
    memo, photo = Memo(), photo_of(CARD)
    assert Matcher(None, {0: own}, {0: Entry(0)}).identify(photo, memo=memo).known
    replaced = Matcher(None, {0: replace(own, thumbnail=other.thumbnail)}, {0: Entry(0)})
    assert not replaced.identify(photo, memo=Memo(memo.to_bytes())).known


def test_features_survive_storage(features):
    stored = features[0].to_bytes()
    for copy in ReferenceFeatures.from_bytes(stored), pickle.loads(pickle.dumps(features[0])):
        assert copy.thumbnail == features[0].thumbnail
        assert all(map(np.array_equal, copy.keypoints, features[0].keypoints))


@pytest.mark.parametrize("spread", [1, 256])
@pytest.mark.parametrize(
    "size", [(1, 1), (10_000, 10), (3, 40_000), (33, 33), (700, 60), (641, 479)]
)
def test_any_picture_can_be_a_scan_or_a_reference(matcher, features, size, spread, tmp_path):
    odd = noise(*size, spread)
    assert [match.known for match in matcher.find_all(odd)] == [False]
    build_base([(1, describe(odd))], tmp_path)
    mixed = Matcher(Base.load(tmp_path), {0: features[0]}, ENTRIES)
    assert answer(mixed.identify(photo_of(0))) == 0
    assert len(mixed.find_all(odd)) == 1


def test_an_empty_catalog_knows_nothing(tmp_path):
    build_base([], tmp_path)
    for base in None, Base.load(tmp_path):
        [match] = Matcher(base, {}, {}).find_all(photo_of(CARD))
        assert (match.known, match.candidates) == (False, [])
