"""What every method is: a picture in, an answer out."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from classifier.vision.matcher import Hints
from idcurate.core.geometry import Decodable, Quad
from labeler.suggestions import TOP, Answer, Guess

KNOWN_FROM = 0.5


@dataclass
class Question:
    """One picture on its way through the methods. It is not opened unless one of them needs to."""

    picture: Callable[[], Decodable]
    hints: Hints = field(default_factory=Hints)
    top: int = TOP
    # Where to keep what is computed from a stored scan.
    cache: str | None = None
    # Where a person has placed them.
    corners: Quad | None = None
    answers: dict[str, Answer] = field(default_factory=dict)
    # Where set, methods that can will look for further documents and add them.
    further: list[Answer] | None = None


class Method(ABC):
    name: str
    version: str
    needs: tuple["Method", ...] = ()

    @abstractmethod
    def compute(self, question: Question) -> Answer:
        """Runs on one core, in a forked process, without the database."""

    def answer(self, question: Question) -> Answer:
        if self.name not in question.answers:
            question.answers[self.name] = self.compute(question)
        return question.answers[self.name]

    def with_needs(self) -> Iterator["Method"]:
        yield self
        for method in self.needs:
            yield from method.with_needs()


def version_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def ranked(guesses: Iterable[Guess], top: int, quad: Quad | None, twins: bool = False) -> Answer:
    """The likeliest guesses as an answer. It names a design that is more likely than not."""
    best = sorted(guesses, key=lambda guess: -guess["probability"])[:top]
    known = bool(best) and best[0]["probability"] >= KNOWN_FROM
    return {"candidates": best, "known": known, "twins": twins, "quad": quad}
