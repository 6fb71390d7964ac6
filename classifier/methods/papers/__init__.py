"""The methods of the two papers. See docs/methods.md."""

from collections.abc import Callable
from functools import partial

from classifier.methods.base import Method
from classifier.methods.learning import Learner
from classifier.methods.papers import pairwise
from classifier.methods.papers.learning import PaperLearner
from classifier.methods.papers.trained import Recipe
from classifier.methods.papers.views import Local, Pretrained, Straightened
from classifier.registry import required_model
from classifier.vision.papers import descriptors, networks
from classifier.vision.papers.classifiers import linear_svm, named_clusters, neural_network
from classifier.vision.papers.encodings import BagOfWords, Encoding, Fisher, Vlad
from classifier.vision.papers.extractors import EXTRACTORS
from labeler.models import Dataset

ENCODINGS: dict[str, Encoding] = {
    "bow-1k": BagOfWords(1000),
    "bow-10k": BagOfWords(10_000),
    **{f"vlad-{words}": Vlad(words) for words in (16, 64, 256)},
    **{f"fisher-{words}": Fisher(words) for words in (16, 64, 256)},
}
SIFTS = {"": Local(descriptors.detected_sift), "-dense": Local(descriptors.dense_sift)}
RECIPES = {
    "hog-kmeans": Recipe(Straightened(descriptors.hog), None, named_clusters),
    "svm": Recipe(Straightened(descriptors.plain_pixels), None, linear_svm),
    "nn": Recipe(Straightened(descriptors.plain_pixels), None, neural_network),
    **{
        name + suffix: Recipe(view, encoding, linear_svm)
        for suffix, view in SIFTS.items()
        for name, encoding in ENCODINGS.items()
    },
    **{
        f"{network}-{layer}{suffix}": Recipe(
            Pretrained(network, layer, bool(suffix)), None, linear_svm
        )
        for network, layers in networks.LAYERS.items()
        for suffix in ("", "-turns")
        for layer in layers
    },
}
LEARNERS: dict[str, Learner] = {name: PaperLearner(recipe) for name, recipe in RECIPES.items()}


def family_of(name: str) -> str:
    """Empty for a method that is from neither paper."""
    if name in EXTRACTORS:
        return "Vilàs: pairwise matching"
    view = RECIPES[name].view if name in RECIPES else None
    if isinstance(view, Local):
        return "Sicre et al.: encoded SIFT"
    if isinstance(view, Pretrained):
        return "Sicre et al.: pretrained networks"
    return "Vilàs: classifiers" if view or name == "vilas-cnn" else ""


def _active(name: str, dataset: Dataset | None) -> Method:
    return LEARNERS[name].method(required_model(dataset, name))


METHODS: dict[str, Callable[[Dataset | None], Method]] = {
    **{name: partial(pairwise.load, name) for name in EXTRACTORS},
    **{name: partial(_active, name) for name in LEARNERS},
}
