import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.vision.curation import sameness
from classifier.vision.curation.doubts import FOLDS, Judge
from classifier.vision.curation.fingerprints import document_print, document_turns, unit
from classifier.vision.curation.neighbours import nearest
from classifier.vision.curation.shots import Shot
from classifier.vision.specimens import photograph
from classifier.vision.specimens.layouts import make_layout
from idcurate.core.pictures import Picture, encode_jpeg
from labeler.groups import joined
from tests.findings.support import jpeg, shot
from tests.support import DESIGNS


@settings(max_examples=20)
@given(st.integers(2, 400), st.integers(4, 64), st.integers(0, 99))
def test_a_copy_is_always_nearest_and_a_row_is_never_its_own(count, leaf, seed):
    rows = np.random.default_rng(seed).standard_normal((count, 16), "f4")
    rows[-1] = rows[0] * 2
    own = np.arange(count)
    found = nearest(rows, [-rows, rows], own, leaf, trees=4)
    assert (found.rows[0], found.rows[-1]) == (count - 1, 0)
    assert (found.rows != own)[found.cosines > -1].all()


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_joined_scans_share_an_id_of_their_own_group(pairs):
    group_of = joined(pairs)
    assert all(group_of[one] == group_of[other] for one, other in pairs)
    assert all(group_of[group] == group for group in group_of.values())


def test_a_print_is_known_upside_down():
    picture, quad = Picture(jpeg(DESIGNS[0], 1)), shot(DESIGNS[0], 1).quad
    upright, turned = (document_print(Shot(picture, q)) for q in (quad, quad[2:] + quad[:2]))
    assert unit(document_turns(upright)[1]) @ unit(turned) > 0.999


def test_a_side_with_nothing_personal_is_nobodys_document():
    blank = make_layout(DESIGNS[1], DESIGNS[1].sides[0]).blank[:200]
    photos = [photograph(np.vstack([blank] * 3), seed, (720, 540)) for seed in (1, 2)]
    one, other = (Shot(Picture(encode_jpeg(each.pixels)), each.quad) for each in photos)
    assert sameness.relation(one, other) is None


def test_the_judge_doubts_flipped_labels_and_spares_small_classes():
    rng = np.random.default_rng(0)
    truth = np.append(np.repeat([0, 1, 2], 40), 3)
    embeddings = (rng.normal(0, 2, (4, 64))[truth] + rng.normal(0, 1, (121, 64))).astype("f4")
    labels, folds = truth.copy(), np.arange(121) % FOLDS
    labels[[5, 50]] = 2
    doubts = Judge(embeddings, labels, folds, 4).doubts(embeddings, labels, folds)
    assert [(row, likeliest) for row, likeliest, _ in doubts] == [(5, 0), (50, 1)]
