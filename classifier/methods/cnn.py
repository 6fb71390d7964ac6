"""`cnn`: a dataset's trained network, on the document as the matcher straightens it."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from classifier.embeddings import Embedder, Embeddings
from classifier.methods import framing
from classifier.methods.base import Method, Question, ranked, version_of
from classifier.methods.learning import Learner
from classifier.models import ModelVersion
from classifier.registry import active_model
from classifier.vision import cnn
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import Quad
from labeler.models import Dataset
from labeler.suggestions import Answer, Guess
from prado import catalog

NAME = "cnn"


class Network:
    """A stored model, from embeddings on."""

    def __init__(self, model: ModelVersion, redirects: Mapping[int, int | None]) -> None:
        self.embedder = Embedder(model.backbone)
        self._head = cnn.Head.from_bytes(files.read(f"{model.folder}/head.npz"))
        self._sides: list[str] = [side for _, side in model.classes]
        # 0 stands for a retired design, whose probability goes to "unknown".
        self._designs = np.array([redirects.get(each, each) or 0 for each, _ in model.classes])

    def answer(self, embedding: Embeddings, top: int, quad: Quad | None = None) -> Answer:
        """A design's probability is the sum over its sides."""
        outputs = self._head.probabilities(embedding.astype(np.float32))[0] * (self._designs > 0)
        totals = np.bincount(self._designs, outputs)
        guesses: dict[int, Guess] = {}
        for output in np.argsort(-outputs)[: 3 * top]:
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
        return ranked(guesses.values(), top, quad)


class CnnMethod(Method):
    name = NAME

    def __init__(self, model: ModelVersion, corners_from: Method) -> None:
        self.needs = (corners_from,)
        redirects = tuple(sorted(catalog.redirects().items()))
        self.version = version_of(model.folder, corners_from.version, redirects)
        self._network = _kept(model, model.folder, redirects)

    def compute(self, question: Question) -> Answer:
        quad = self.needs[0].answer(question)["quad"]
        embedding = self._network.embedder.of_scan(
            question.picture, question.corners or quad, question.cache
        )
        return self._network.answer(embedding, question.top, quad)


def load(dataset: Dataset | None) -> CnnMethod:
    if model := active_model(dataset, NAME):
        return CnnMethod(model, framing.load(dataset))
    if dataset is None:
        raise StoppedError("A CNN belongs to the dataset that it was trained on. Name the dataset.")
    raise StoppedError(f"{dataset} has no trained CNN yet. Train one first.")


@lru_cache(maxsize=2)
def _kept(
    model: ModelVersion, folder: str, redirects: tuple[tuple[int, int | None], ...]
) -> Network:
    return Network(model, dict(redirects))


METHODS: dict[str, Callable[[Dataset | None], Method]] = {NAME: load}
LEARNERS: dict[str, Learner] = {}
