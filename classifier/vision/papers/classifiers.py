"""From vectors to classes: a linear SVM, named k-means clusters, or a small neural network.

Each is fitted by scikit-learn and kept as the arrays of one or two layers. Every output stands
for a class, and a higher score is likelier.
"""

import warnings
from collections.abc import Callable

import numpy as np

from classifier.vision.papers.arrays import Array, Arrays, Floats

SVM_C = 10
HIDDEN_UNITS, EPOCHS = 128, 60
HELD_EVERY = 4
# Of the softmax, where no class has pictures to spare for fitting it.
USUAL_SHARPNESS, MOST_SHARPNESS = 10.0, 200.0

# Tells the caller that work goes on, and lets it cancel by raising.
Tick = Callable[[], None]
# (vectors, the class of each, seed, tick)
Classifier = Callable[[Floats, Array, int, Tick], Arrays]


def linear_svm(vectors: Floats, classes: Array, seed: int, tick: Tick) -> Arrays:
    """One against the rest. All classes share the dot products, so long vectors cost little."""
    from sklearn import config_context
    from sklearn.svm import SVC

    products = (vectors @ vectors.T).astype(np.float64)
    # So that C means the same for vectors that lie close together, as a network's do.
    variance = max(products.diagonal().mean() - products.mean(), 1e-6)
    outputs = np.unique(classes)
    duals, biases = np.zeros((len(outputs), len(vectors)), np.float32), np.zeros(len(outputs))
    with config_context(assume_finite=True):
        for row, own in enumerate(outputs):
            svm = SVC(C=SVM_C / variance, kernel="precomputed").fit(products, classes == own)
            duals[row, svm.support_], biases[row] = svm.dual_coef_[0], svm.intercept_[0]
            tick()
    return {"weights": duals @ vectors, "biases": biases, "outputs": outputs}


def named_clusters(vectors: Floats, classes: Array, seed: int, tick: Tick) -> Arrays:
    """Algorithm 1 of Vilàs. The member nearest to a centre names it, in a person's stead."""
    from sklearn.cluster import KMeans

    kmeans = KMeans(len(np.unique(classes)), random_state=seed % 2**32)
    nearest = kmeans.fit_transform(vectors).argmin(axis=0)
    centres = kmeans.cluster_centers_
    # The nearest centre to x has the highest 2 c·x - c·c.
    return {"weights": 2 * centres, "biases": -np.sum(centres**2, 1), "outputs": classes[nearest]}


def neural_network(vectors: Floats, classes: Array, seed: int, tick: Tick) -> Arrays:
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        (HIDDEN_UNITS,),
        batch_size=min(len(vectors), max(16, len(vectors) // 20)),
        learning_rate_init=0.003,
        random_state=np.random.RandomState(seed % 2**32),
    )
    for _ in range(EPOCHS):
        network.partial_fit(vectors, classes, classes=np.unique(classes))
        tick()
        if network.loss_ < 0.01:
            break
    (hidden, weights), (hidden_biases, biases) = network.coefs_, network.intercepts_
    if len(network.classes_) == 2:  # it has one output then
        weights, biases = weights * [-0.5, 0.5], biases * [-0.5, 0.5]
    layers = {"hidden": hidden.T, "hidden_biases": hidden_biases, "weights": weights.T}
    return {**layers, "biases": biases, "outputs": network.classes_}


def fit(
    classifier: Classifier, vectors: Floats, classes: Array, pictures: Array, seed: int, tick: Tick
) -> Arrays:
    """Rows of one of `pictures` are views of it. A first fit, without some, sets the sharpness."""
    held = _held_back(classes, pictures)
    sharpness = USUAL_SHARPNESS
    with warnings.catch_warnings(action="ignore"):  # of tiny classes and of equal vectors
        if held.any():
            trial = classifier(vectors[~held], classes[~held], seed, tick)
            right = classes[held, None] == trial["outputs"]
            sharpness = _best_sharpness(scores(trial, vectors[held]), right)
        return {**classifier(vectors, classes, seed, tick), "sharpness": np.array(sharpness)}


def scores(fitted: Arrays, vectors: Floats) -> Array:
    """A row for each vector, with a column for each output."""
    if "hidden" in fitted:
        vectors = np.maximum(vectors @ fitted["hidden"].T + fitted["hidden_biases"], 0)
    return np.asarray(vectors @ fitted["weights"].T + fitted["biases"])


def probabilities(scored: Array, sharpness: float) -> Array:
    odds = np.exp(sharpness * (scored - scored.max(axis=-1, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _held_back(classes: Array, pictures: Array) -> Array:
    """The rows of a quarter of each class's pictures, never of its first."""
    held = [np.unique(pictures[classes == each])[1::HELD_EVERY] for each in np.unique(classes)]
    return np.isin(pictures, np.concatenate(held))


def _best_sharpness(scored: Array, right: Array) -> float:
    # As Platt does, count one answer as wrong, or a flawless trial would claim certainty.
    doubt = 1 / (len(right) + 2)

    def loss(sharpness: float) -> float:
        hit = np.clip(np.sum(probabilities(scored, sharpness) * right, axis=1), 1e-9, 1 - 1e-9)
        return float(-np.mean((1 - doubt) * np.log(hit) + doubt * np.log(1 - hit)))

    return float(min(np.geomspace(0.1, MOST_SHARPNESS, 48), key=loss))
