"""How the methods that are Keras networks answer."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from classifier.methods.base import Method, Question, ranked, version_of
from classifier.methods.framing import Framing, QuickFraming
from classifier.methods.learning import Learner
from classifier.models import ModelVersion
from classifier.registry import required_model
from classifier.vision import cnn
from idcurate.core.geometry import Decodable, Pixels, Quad
from labeler.models import Dataset
from labeler.suggestions import Answer, Guess
from prado import catalog

# From a question and the document's corners to a probability for each of the model's classes.
Network = Callable[[Question, Quad | None], NDArray[np.float32]]


class NetworkJudge:
    """From a network's outputs, one for each (design, side), to an answer."""

    def __init__(self, network: Network, classes: Sequence[tuple[int, str]]) -> None:
        self._network, self.redirects = network, catalog.redirects()
        self._sides = [side for _, side in classes]
        # 0 stands for a retired design, whose probability goes to "unknown".
        self._designs = np.array([self.redirects.get(each, each) or 0 for each, _ in classes])

    def __call__(self, question: Question, quad: Quad | None) -> Answer:
        """A design's probability is the sum over its sides."""
        outputs = self._network(question, quad) * (self._designs > 0)
        totals = np.bincount(self._designs, outputs)
        guesses: dict[int, Guess] = {}
        for output in np.argsort(-outputs)[: 3 * question.top]:
            design = int(self._designs[output])
            guess = Guess(
                design=design,
                side=self._sides[output],
                reference=None,
                probability=round(float(totals[design]), 4),
                score=None,
            )
            if design:
                guesses.setdefault(design, guess)
        return ranked(guesses.values(), question.top, quad)


class NetworkMethod(Method):
    def __init__(self, model: ModelVersion, network: Network) -> None:
        self._judge = NetworkJudge(network, model.classes)
        # The corner network cannot tell a document's top, which only `cnn` does not mind.
        is_quick = model.preprocessing == cnn.PREPROCESSING
        self._framing = (QuickFraming if is_quick else Framing)(model.dataset)
        self.name, self.needs, self.network = model.method, (self._framing.matcher,), network
        redirects = sorted(self._judge.redirects.items())
        self.version = version_of(model.folder, self._framing.version, redirects)

    def compute(self, question: Question) -> Answer:
        return self._framing.judged(question, self._judge)


class NetworkLearner(Learner):
    # For a model card: what it is, and how its input is made from a picture.
    description: str
    input_note: str

    @abstractmethod
    def network(self, model: ModelVersion) -> Network: ...

    @abstractmethod
    def crop(self, picture: Decodable, quad: Quad | None) -> Pixels:
        """The network's input."""

    @abstractmethod
    def parts(self, model: ModelVersion) -> list[str]:
        """The stored files that the training process builds the whole Keras model from."""

    def method(self, model: ModelVersion) -> NetworkMethod:
        return NetworkMethod(model, self.network(model))

    def active(self, name: str, dataset: Dataset | None) -> NetworkMethod:
        model = required_model(dataset, name)
        return NetworkMethod(model, _kept(self, model, model.folder))


@lru_cache(maxsize=2)
def _kept(learner: NetworkLearner, model: ModelVersion, folder: str) -> Network:
    """A process loads the active version once, and another as soon as that one is active."""
    return learner.network(model)
