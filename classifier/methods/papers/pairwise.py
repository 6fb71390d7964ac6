"""`akaze` and its kin: compare a picture with each reference in turn."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from classifier.methods import matcher
from classifier.methods.base import Method, Question, ranked, version_of
from classifier.methods.papers.subjects import FORMAT, Subject
from classifier.vision.matcher import Entry, Hints
from classifier.vision.matcher.threads import one_thread
from classifier.vision.papers import pairwise
from classifier.vision.papers.arrays import Arrays
from classifier.vision.papers.extractors import Features
from classifier.vision.specimens.drawing import scaled, to_grey
from idcurate.core.geometry import Decodable, flat_view, whole
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from labeler.models import Dataset
from labeler.suggestions import Answer, Guess
from prado.catalog import references_for
from prado.models import REFERENCE_SIDE, Reference

PICTURE_SIDE = 1024


class Compared(NamedTuple):
    fit: pairwise.Fit
    reference: Reference
    size: tuple[int, int]


class PairwiseMethod(Method):
    def __init__(self, name: str, references: QuerySet[Reference]) -> None:
        self.name = name
        # BRIEF bears neither turning nor scaling, so it gets the document straightened.
        self._straightens = name == "brief"
        self.needs = (matcher.load(None),) if self._straightens else ()
        self._references = [
            (
                each,
                Entry(each.design_id, each.design.issuer, each.design.category, each.design.year),
            )
            for each in references.select_related("design").defer("design__details")
        ]
        catalog = [(each.pk, each.sha256, each.side, entry) for each, entry in self._references]
        self.version = version_of(FORMAT, name, catalog, [each.version for each in self.needs])

    def rivals(self, hints: Hints) -> list[Reference]:
        """The thesis's issuer filter, with the other hints too."""
        return [reference for reference, entry in self._references if hints.allow(entry)]

    def describe(self, progress: Progress, references: Collection[Reference]) -> None:
        """Otherwise a reference is described when it is first compared."""
        described = parallel_map(self._described, references)
        for _ in progress.track("Describing references", described, len(references)):
            pass

    def compute(self, question: Question) -> Answer:
        quad = self.needs[0].answer(question)["quad"] if self._straightens else None
        picture = question.picture()
        if self._straightens:
            corners = question.corners or quad or whole(picture.size)
            flat = to_grey(flat_view(picture, corners, REFERENCE_SIDE))
            turns = [pairwise.features(self.name, np.rot90(flat, n).copy()) for n in range(4)]
            seen = Features(*map(np.vstack, zip(*turns, strict=True)))
        else:
            seen = pairwise.features(self.name, picture.gray(PICTURE_SIDE))
        with one_thread():
            fits = map(partial(self._fit, seen), self.rivals(question.hints))
            found = [each for each in fits if each.fit.share]
        found.sort(key=lambda each: -each.fit.share)
        guesses: dict[int, Guess] = {}
        for fit, reference, _ in found:
            guesses.setdefault(reference.design_id, _guess(reference, fit.share))
        outline = pairwise.outline(found[0].fit, found[0].size) if found else None
        if outline is not None and not self._straightens:
            outline = outline.astype(float) * max(1, max(picture.size) / PICTURE_SIDE)
            quad = np.round(outline, 1).tolist()
        # The thesis names no threshold, and ORB's right shares are often under a half.
        return {**ranked(guesses.values(), question.top, quad), "known": outline is not None}

    def _fit(self, seen: Features, reference: Reference) -> Compared:
        stored = self._described(reference)
        own = Features(stored["points"], stored["descriptors"])
        fit = pairwise.match(own, seen, pairwise.rule_of(self.name))
        return Compared(fit, reference, tuple(stored["size"]))

    def _described(self, reference: Reference) -> Arrays:
        def extract(picture: Decodable) -> Arrays:
            gray = scaled(picture.gray(REFERENCE_SIDE), REFERENCE_SIDE)
            size = np.array(gray.shape[::-1])
            return {**pairwise.features(self.name, gray)._asdict(), "size": size}

        return Subject.of(reference).extracted(self.name, extract)


def load(name: str, dataset: Dataset | None) -> PairwiseMethod:
    return PairwiseMethod(name, references_for(dataset.pk if dataset else None))


def _guess(reference: Reference, share: float) -> Guess:
    return {
        "design": reference.design_id,
        "side": reference.side,
        "reference": reference.pk,
        "probability": round(share, 4),
        "score": round(share, 4),
    }
