"""`matcher`: local features against one reference picture per design."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from django.db.models import Count, Max, QuerySet

from classifier import index
from classifier.methods.base import Method, Question, version_of
from classifier.models import MatcherFit
from classifier.vision.matcher import (
    DEFAULT_CALIBRATION,
    FEATURES_VERSION,
    FIT_VERSION,
    KNOWN,
    Calibration,
    Candidate,
    Entry,
    Match,
    Matcher,
    Memo,
)
from idcurate.core import files
from idcurate.core.geometry import Decodable
from labeler.models import Dataset
from labeler.suggestions import Answer
from prado.catalog import references_for
from prado.models import Design, Reference


class MatcherMethod(Method):
    name = "matcher"

    def __init__(
        self, references: QuerySet[Reference], calibration: Calibration, *, alone: bool = False
    ) -> None:
        columns = ("design", "design__issuer", "design__category", "design__year")
        rows = list(references.values_list("pk", "side", *columns))
        entries = {row[0]: Entry(*row[2:]) for row in rows}
        self.version = version_of(FEATURES_VERSION, rows, calibration)
        self._sides = {row[0]: row[1] for row in rows}
        self._entries = entries
        self._index = (None, index.features_of(entries)) if alone else index.load(entries)
        self._matcher = Matcher(*self._index, entries, calibration)

    def compute(self, question: Question) -> Answer:
        picture = question.picture()
        with _memo(question.cache, picture) as memo:
            asked = (picture, question.hints, question.top, memo)
            if question.further is None:
                return self._as_answer(self._matcher.identify(*asked))
            first, *others = map(self._as_answer, self._matcher.find_all(*asked))
        question.further += others
        return first

    def mistakable_for(self, picture: Decodable, design: int, top: int) -> list[Candidate]:
        """The designs that would be answered for a picture if its own were not in the catalog."""
        others = {pk: entry for pk, entry in self._entries.items() if entry.design != design}
        candidates = Matcher(*self._index, others).identify(picture, top=top).candidates
        return [c for c in candidates if c.quad and c.score >= KNOWN]

    def _as_answer(self, match: Match) -> Answer:
        return {
            "candidates": [
                {
                    "design": candidate.design,
                    "side": self._sides[candidate.reference],
                    "reference": candidate.reference,
                    "probability": round(candidate.probability, 4),
                    "score": round(candidate.score, 4),
                }
                for candidate in match.candidates
            ],
            "known": match.known,
            "twins": match.twins,
            "quad": match.quad and [[round(x, 1), round(y, 1)] for x, y in match.quad],
        }


@contextmanager
def _memo(cache: str | None, picture: Decodable) -> Iterator[Memo | None]:
    """A scan's pixels change only when its sheet is divided, and then so does its size."""
    if cache is None or not files.are_local():  # two requests cost more than it saves
        yield None
        return
    name, stored = f"{cache}.matcher", b""
    with suppress(FileNotFoundError):
        stored = files.read(name)
    memo = Memo(stored, picture.size)
    yield memo
    if memo.has_grown:
        files.write(name, memo.to_bytes())


def load(dataset: Dataset | None) -> MatcherMethod:
    fit = MatcherFit.objects.filter(dataset=dataset, features_version=FIT_VERSION).first()
    calibration = Calibration.from_json(fit.calibration) if fit else DEFAULT_CALIBRATION
    dataset_id = dataset.pk if dataset else None
    references = references_for(dataset_id).aggregate(Count("pk"), Max("updated"))
    state = (*references.values(), *Design.objects.aggregate(Max("updated")).values())
    return _kept_for(index.published())(dataset_id, calibration, state)


def among(references: QuerySet[Reference]) -> MatcherMethod:
    """A matcher that knows these few references alone. It needs no index.

    A design that it names fits the picture; compare scores to learn whether another fits better.
    """
    return MatcherMethod(references, DEFAULT_CALIBRATION, alone=True)


@lru_cache(maxsize=1)
def _kept_for(base: str | None) -> Callable[[int | None, Calibration, object], MatcherMethod]:
    """A web process keeps matchers until the catalog changes, and drops them with their base."""

    @lru_cache(maxsize=4)
    def kept(dataset_id: int | None, calibration: Calibration, state: object) -> MatcherMethod:
        return MatcherMethod(references_for(dataset_id), calibration)

    return kept
