"""The methods. Each is one small file and an entry in METHODS."""

from collections.abc import Callable

from classifier.methods import cnn, matcher, mix, papers
from classifier.methods.base import Method
from classifier.methods.learning import Learner
from classifier.registry import active_model
from labeler.models import Dataset

METHODS: dict[str, Callable[[Dataset | None], Method]] = {
    "matcher": matcher.load,
    "mix": mix.load,
    **cnn.METHODS,
    **papers.METHODS,
}
LEARNERS: dict[str, Learner] = {**cnn.LEARNERS, **papers.LEARNERS}


def load(name: str | None, dataset: Dataset | None) -> Method:
    """With no name, the best that the dataset has."""
    return METHODS[name or ("mix" if active_model(dataset, cnn.NAME) else "matcher")](dataset)
