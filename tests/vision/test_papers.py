"""The papers' algorithms against their formulas, and against other implementations."""

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.stats import multivariate_normal
from sklearn.svm import SVC

from classifier.methods.papers import ENCODINGS
from classifier.vision import specimens
from classifier.vision.papers import classifiers, descriptors, networks, pairwise
from classifier.vision.papers.encodings import BagOfWords, Fisher, Vlad
from classifier.vision.papers.extractors import EXTRACTORS
from classifier.vision.specimens.drawing import to_grey
from idcurate.core.pictures import Picture
from tests.support import DESIGNS, saved

RNG = np.random.default_rng(0)
TRAINING, SEEN = (RNG.integers(0, 256, (rows, 128), np.uint8) for rows in (400, 30))


def reduced(fitted, rows):
    return np.array([fitted["axes"] @ (np.sqrt(row / row.sum()) - fitted["mean"]) for row in rows])


def nearest_word(fitted, point):
    return np.argmin([np.linalg.norm(point - word) for word in fitted["words"]])


def bag_by_formula(fitted, points):
    words = [nearest_word(fitted, point) for point in points]
    return [words.count(word) / len(points) for word in range(len(fitted["words"]))]


def vlad_by_formula(fitted, points):
    return [
        sum((x - word for x in points if nearest_word(fitted, x) == i), np.zeros(64))
        for i, word in enumerate(fitted["words"])
    ]


def fisher_by_formula(fitted, points):
    gaussians = list(zip(fitted["shares"], fitted["words"], fitted["variances"], strict=True))
    soft = np.array([w * multivariate_normal(m, np.diag(v)).pdf(points) for w, m, v in gaussians])
    soft /= soft.sum(axis=0)
    of_means, of_variances = [], []
    for own, (weight, mean, variance) in zip(soft, gaussians, strict=True):
        z = (points - mean) / np.sqrt(variance)
        of_means.append(own @ z / np.sqrt(weight))
        of_variances.append(own @ (z**2 - 1) / np.sqrt(2 * weight))
    return of_means + of_variances


@pytest.mark.parametrize(
    ("encoding", "formula"),
    [(BagOfWords(7), bag_by_formula), (Vlad(5), vlad_by_formula), (Fisher(3), fisher_by_formula)],
)
def test_an_encoding_follows_its_formula(encoding, formula):
    fitted = encoding.fit(TRAINING, seed=1)
    raw = np.ravel(formula(fitted, reduced(fitted, SEEN)))
    expected = np.sign(raw) * np.abs(raw) ** 0.5
    vector = encoding.encode(fitted, SEEN)
    assert vector == pytest.approx(expected / np.linalg.norm(expected), abs=1e-3)
    assert len(vector) == encoding.dimensions == len(encoding.encode(fitted, SEEN[:0]))
    assert len(encoding.encode(encoding.fit(TRAINING[:2], seed=1), SEEN)) == encoding.dimensions


def test_the_reduction_keeps_the_64_largest_variances():
    roots = np.sqrt(TRAINING / TRAINING.sum(axis=1, keepdims=True))
    largest = np.linalg.eigvalsh(np.cov(roots.T))[::-1][:64]
    kept = reduced(Vlad(2).fit(TRAINING, seed=1), TRAINING).var(axis=0, ddof=1)
    assert kept == pytest.approx(largest, rel=1e-2)


def test_dimensions_are_those_of_table_1():
    assert {name: each.dimensions for name, each in ENCODINGS.items()} == {
        **{"bow-1k": 1000, "bow-10k": 10_000},
        **{"vlad-16": 1024, "vlad-64": 4096, "vlad-256": 16_384},
        **{"fisher-16": 2048, "fisher-64": 8192, "fisher-256": 32_768},
    }


@pytest.mark.parametrize("name", EXTRACTORS)
def test_matching_agrees_with_opencv_s_own_matcher(name):
    design = DESIGNS[0]
    reference = to_grey(specimens.reference_picture(design, design.sides[0]))
    other = to_grey(specimens.render(design, design.sides[0], 5))
    size = reference.shape[::-1]
    shifted = np.pad(cv2.resize(other, size, interpolation=cv2.INTER_AREA), 30, "edge")
    own, seen = (pairwise.features(name, each) for each in (reference, shifted))
    ratio, least = (0.9, 20) if name == "orb" else (0.7, 40)

    is_binary = name not in ("sift", "kaze")
    rows = [each.descriptors.astype(np.uint8 if is_binary else np.float32) for each in (own, seen)]
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING if is_binary else cv2.NORM_L2).knnMatch(*rows, k=2)
    kept = [best for best, second in pairs if best.distance < ratio * second.distance]
    ends = seen.points[[m.trainIdx for m in kept]], own.points[[m.queryIdx for m in kept]]
    assert len(kept) > least
    expected = cv2.findHomography(*ends, cv2.RANSAC, 4.0)[1].mean()

    fit = pairwise.match(own, seen, pairwise.rule_of(name))
    assert fit.share == pytest.approx(expected, abs=0.02)
    assert pairwise.outline(fit, size).mean(axis=0) == pytest.approx(np.divide(size, 2) + 30, abs=8)
    assert pairwise.match(own, seen, pairwise.Rule(ratio, len(kept) + 1)).share == 0
    mirrored = fit._replace(homography=np.diag([-1.0, 1, 1]))
    assert pairwise.outline(mirrored, size) is None


@pytest.mark.parametrize("size", [(1, 1), (900, 2), (40, 40), (300, 200)])
def test_a_plain_or_tiny_picture_has_no_features(size):
    picture = Picture(saved(Image.new("RGB", size, "black"), "PNG"))
    assert not any(len(extract(picture.gray(600)).points) for extract in EXTRACTORS.values())
    assert len(descriptors.detected_sift(picture)) == len(descriptors.dense_sift(picture)) == 0


def blobs(count):
    classes = np.arange(12 * count) % count
    centres = np.eye(count, 20)[classes]
    return (centres + RNG.normal(0, 0.1, centres.shape)).astype(np.float32), classes


def test_the_svm_is_scikit_learn_s_linear_one():
    vectors, classes = blobs(3)
    fitted = classifiers.linear_svm(vectors, classes, 0, lambda: None)
    cost = classifiers.SVM_C / vectors.var(axis=0).sum()
    for own, scores in enumerate(classifiers.scores(fitted, vectors).T):
        direct = SVC(C=cost, kernel="linear").fit(vectors, classes == own)
        assert scores == pytest.approx(direct.decision_function(vectors), abs=0.01)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("name", ["linear_svm", "named_clusters", "neural_network"])
def test_a_classifier_is_right_and_sure_of_unseen_points(name, count):
    (vectors, classes), (unseen, truth) = blobs(count), blobs(count)
    pictures = np.arange(len(classes))
    fitted = classifiers.fit(
        getattr(classifiers, name), vectors, classes, pictures, 0, lambda: None
    )
    shares = classifiers.probabilities(classifiers.scores(fitted, unseen), fitted["sharpness"])
    assert fitted["outputs"][shares.argmax(axis=1)].tolist() == truth.tolist()
    assert 0.7 < shares.max(axis=1).mean() < 0.99


def test_the_eight_views_of_a_turned_or_flipped_picture_are_the_same_eight():
    image = Image.fromarray(RNG.integers(0, 256, (224, 224, 3), np.uint8))

    def views(image):
        return {view.tobytes() for view in networks.views(Picture(saved(image, "PNG")))}

    assert len(views(image)) == 8
    assert all(views(image.transpose(way)) == views(image) for way in Image.Transpose)
