"""What answers with a model of one of the papers' learners."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from classifier.methods import matcher
from classifier.methods.base import Method, Question, ranked, version_of
from classifier.methods.papers.subjects import FORMAT, Subject
from classifier.methods.papers.views import Straightened, View
from classifier.models import ModelVersion
from classifier.vision.matcher import Entry, Hints
from classifier.vision.matcher.threads import one_thread
from classifier.vision.papers import classifiers
from classifier.vision.papers.arrays import Array, Arrays, Floats, unpacked
from classifier.vision.papers.encodings import Encoding
from idcurate.core import files
from idcurate.core.errors import StoppedError
from labeler.suggestions import Answer, Guess
from prado import catalog
from prado.models import Design

MODEL_FILE = "model.npz"
AGAINST_HINTS = 0.02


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
        self.name, self.needs = model.method, (matcher.load(model.dataset),)
        self._recipe, self._backbone = recipe, model.backbone
        self._fitted = _kept(files.local_path(f"{model.folder}/{MODEL_FILE}"))
        known = Design.objects.values_list("pk", "issuer", "category", "year")
        entries = {row[0]: Entry(*row) for row in known}
        # None stands for a retired design, whose probability goes to "unknown".
        self._outputs = [
            (entries.get(redirects.get(design, design) or 0), side)
            for design, side in (model.classes[each] for each in self._fitted["outputs"])
        ]
        self.version = version_of(model.folder, self.needs[0].version, self._outputs)

    def compute(self, question: Question) -> Answer:
        view, fitted = self._recipe.view, self._fitted
        # The labeler wants a stored scan's corners even from a method that has no use for them.
        wants_corners = isinstance(view, Straightened) or question.cache
        quad = self.needs[0].answer(question)["quad"] if wants_corners else None
        subject = Subject(question.picture, question.cache, question.corners or quad)
        with one_thread():
            vector = self._recipe.vectors(fitted, view.rows(subject, self._backbone))[:1]
            scores = classifiers.scores(fitted, vector)[0]
        guesses = self._guesses(scores, question.hints) if vector.any() else []
        return ranked(guesses, question.top, quad)

    def _guesses(self, scores: Array, hints: Hints) -> list[Guess]:
        """A design's probability is the sum over its outputs. The best of them gives the side."""
        shares = classifiers.probabilities(scores, float(self._fitted["sharpness"]))
        # A hint may be wrong, so it weighs against a design without ruling it out.
        shares *= [AGAINST_HINTS if e and not hints.allow(e) else 1 for e, _ in self._outputs]
        shares /= shares.sum()
        guesses: dict[int, Guess] = {}
        for output in np.argsort(-scores):
            entry, side = self._outputs[output]
            if entry:
                design, score = entry.design, round(float(scores[output]), 4)
                first = Guess(design=design, side=side, reference=None, probability=0, score=score)
                guesses.setdefault(design, first)["probability"] += float(shares[output])
        return [{**each, "probability": round(each["probability"], 4)} for each in guesses.values()]


@lru_cache(maxsize=2)
def _kept(path: Path) -> Arrays:
    return unpacked(path.read_bytes())
