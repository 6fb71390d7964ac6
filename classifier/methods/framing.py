"""Where the document is, for methods that look at it straightened."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from classifier.methods import matcher
from classifier.methods.base import Question, version_of
from classifier.vision.corners import finding, turning
from idcurate.core import files
from idcurate.core.geometry import Decodable, Quad, Remembered, whole
from idcurate.core.pictures import Picture
from labeler.models import Dataset
from labeler.suggestions import Answer, Guess
from prado.catalog import references_for

# A network's answer for the document at these corners.
Judge = Callable[[Question, Quad | None], Answer]
# Below this, the corners may be to blame.
SURE = 0.8


class Framing:
    """The matcher's corners, which are the most exact, and upright."""

    def __init__(self, dataset: Dataset | None) -> None:
        self.matcher = matcher.load(dataset)
        self.version = self.matcher.version

    def judged(self, question: Question, judge: Judge) -> Answer:
        return judge(question, question.corners or self.matcher.answer(question)["quad"])


class QuickFraming(Framing):
    """The corner network first, and the matcher only where the answer from that is in doubt."""

    def __init__(self, dataset: Dataset | None) -> None:
        super().__init__(dataset)
        self.version = version_of(self.matcher.version, finding.VERSION, SURE)
        references = references_for(dataset.pk if dataset else None).order_by("-pk")
        self._files: dict[int, dict[str, str]] = {}
        for design, side, file in references.values_list("design", "side", "file"):
            self._files.setdefault(design, {})[side] = file

    def judged(self, question: Question, judge: Judge) -> Answer:
        return self.at_a_glance(question, judge, _is_sure) or super().judged(question, judge)

    def at_a_glance(
        self, question: Question, judge: Judge, is_sure: Callable[[Answer], bool]
    ) -> Answer | None:
        """None unless there is one document and the answer is sure. Sheets are the matcher's."""
        if question.corners or self.matcher.name in question.answers:  # those are better
            return None
        picture = Remembered(question.picture())
        found = finding.find_corners(picture)
        if len(found) != 1:
            return None
        [quad] = found
        answer = judge(replace(question, picture=lambda: picture), quad)
        if not is_sure(answer):
            return None
        return {**answer, "quad": self._upright(picture, quad, answer["candidates"][0])}

    def _upright(self, picture: Decodable, quad: Quad, guess: Guess) -> Quad:
        by_side = self._files.get(guess["design"], {})
        file = by_side.get(guess["side"]) or next(iter(by_side.values()), None)
        return turning.upright(picture, quad, _sketch(file)) if file else quad


def _is_sure(answer: Answer) -> bool:
    return answer["known"] and answer["candidates"][0]["probability"] >= SURE


@lru_cache(maxsize=4096)
def _sketch(reference_file: str) -> turning.Sketch:
    picture = Picture(files.read(reference_file))
    return turning.sketch(picture, whole(picture.size))
