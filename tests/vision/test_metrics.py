import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, average_precision_score, recall_score

from classifier.vision import metrics

CLASS = st.integers(1, 4)
# Few distinct scores, so that ties are common.
SCORES = st.dictionaries(st.integers(1, 5), st.sampled_from([0.0, 0.1, 0.5, 0.9]))
quick = settings(max_examples=40, derandomize=True, deadline=None)


def test_measures_of_a_worked_example():
    truth, predicted = [1, 1, 1, 2], [1, 1, metrics.UNKNOWN, 1]
    assert metrics.accuracy(truth, predicted) == 0.5
    assert metrics.class_accuracy(truth, predicted) == pytest.approx(1 / 3)
    assert metrics.confusion(truth, predicted) == {(1, 1): 2, (1, 0): 1, (2, 1): 1}
    scores = [{1: 0.9}, {1: 0.6}, {}, {1: 0.7, 2: 0.3}]
    # Class 1 finds its pictures at ranks 1, 3 and 4; class 2 at rank 1.
    expected = ((1 + 2 / 3 + 3 / 4) / 3 + 1) / 2
    assert metrics.mean_average_precision(truth, scores) == pytest.approx(expected)


@quick
@given(st.lists(st.tuples(CLASS, CLASS, SCORES, st.integers(0, 3)), min_size=1, max_size=12))
def test_weighing_a_picture_equals_repeating_it(pictures):
    pictures[0] = (*pictures[0][:3], 1)
    truth, predicted, scores, counts = zip(*pictures, strict=True)
    weights = np.array(counts, float)
    repeated = [picture for picture in pictures for _ in range(picture[3])]
    all_truth, all_predicted, all_scores, _ = zip(*repeated, strict=True)
    precisions = [
        average_precision_score(np.equal(all_truth, each), [s.get(each, -1) for s in all_scores])
        for each in set(all_truth)
    ]
    assert metrics.weighted_map(truth, scores)(weights) == pytest.approx(np.mean(precisions))
    recall = recall_score(all_truth, all_predicted, labels=np.unique(all_truth), average="macro")
    for weighted, expected in [
        (metrics.weighted_accuracy, accuracy_score(all_truth, all_predicted)),
        (metrics.weighted_class_accuracy, recall),
    ]:
        assert weighted(truth, predicted)(weights) == pytest.approx(expected)


def test_a_perfect_score_on_few_pictures_stays_in_doubt():
    assert metrics.share_interval(10, 10) == pytest.approx((10 / (10 + 1.96**2), 1), abs=1e-4)
    perfect = metrics.weighted_accuracy([1] * 10, [1] * 10)
    assert metrics.grouped_interval(perfect, range(10)) == metrics.share_interval(10, 10)


def test_more_photos_of_the_same_documents_do_not_narrow_the_interval():
    truth, predicted = np.ones(20, int), np.array([1] * 14 + [2] * 6)
    once = metrics.grouped_interval(metrics.weighted_accuracy(truth, predicted), range(20))
    often = metrics.weighted_accuracy(truth.repeat(9), predicted.repeat(9))
    assert metrics.grouped_interval(often, np.arange(20).repeat(9)) == pytest.approx(once)
    low, high = metrics.grouped_interval(often, range(180))
    assert once[0] < low < 0.7 < high < once[1]
