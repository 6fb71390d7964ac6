"""What answers with a model of one of the papers' learners."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from classifier.methods import framing
from classifier.methods.base import Method, Question, ranked, version_of
from classifier.methods.papers.subjects import FORMAT, Subject
from classifier.methods.papers.views import Straightened, View
from classifier.models import ModelVersion
from classifier.vision.matcher.threads import one_thread
from classifier.vision.papers import classifiers
from classifier.vision.papers.arrays import Array, Arrays, Floats, unpacked
from classifier.vision.papers.encodings import Encoding
from idcurate.core import files
from idcurate.core.errors import StoppedError
from labeler.suggestions import Answer, Guess
from prado import catalog

MODEL_FILE = "model.npz"


class Recipe(NamedTuple):
    view: View
    encoding: Encoding | None
    classifier: classifiers.Classifier

    def vectors(self, fitted: Arrays, rows: Array) -> Floats:
        return self.encoding.encode(fitted, rows)[None] if self.encoding else rows


class TrainedMethod(Method):
    def __init__(self, recipe: Recipe, model: ModelVersion) -> None:
        if model.preprocessing != FORMAT:
            raise StoppedError(f"Another release trained this {model.method}. Train it again.")
        redirects = catalog.redirects()
        self.name, self.needs = model.method, (framing.load(model.dataset),)
        self.version = version_of(model.folder, self.needs[0].version, sorted(redirects.items()))
        self._recipe, self._backbone = recipe, model.backbone
        self._fitted = _kept(files.local_path(f"{model.folder}/{MODEL_FILE}"))
        self._classes: list[tuple[int | None, str]] = [
            (redirects.get(design, design), side) for design, side in model.classes
        ]

    def compute(self, question: Question) -> Answer:
        view, fitted = self._recipe.view, self._fitted
        # The labeler wants a stored scan's corners even from a method that has no use for them.
        wants_corners = isinstance(view, Straightened) or question.cache
        quad = self.needs[0].answer(question)["quad"] if wants_corners else None
        subject = Subject(question.picture, question.cache, question.corners or quad)
        with one_thread():
            vector = self._recipe.vectors(fitted, view.rows(subject, self._backbone))[:1]
            scores = classifiers.scores(fitted, vector)[0]
        return ranked(self._guesses(scores) if vector.any() else [], question.top, quad)

    def _guesses(self, scores: Array) -> list[Guess]:
        """A design's probability is the sum over its outputs. The best of them gives the side."""
        shares = classifiers.probabilities(scores, float(self._fitted["sharpness"]))
        guesses: dict[int, Guess] = {}
        for output in np.argsort(-scores):
            design, side = self._classes[self._fitted["outputs"][output]]
            if design:
                score = round(float(scores[output]), 4)
                first = Guess(design=design, side=side, reference=None, probability=0, score=score)
                guesses.setdefault(design, first)["probability"] += float(shares[output])
        return [{**each, "probability": round(each["probability"], 4)} for each in guesses.values()]


@lru_cache(maxsize=2)
def _kept(path: Path) -> Arrays:
    return unpacked(path.read_bytes())
