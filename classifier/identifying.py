"""Name the design of pictures that are not stored."""

from collections.abc import Iterator
from typing import Any

from classifier import index, methods
from classifier.methods.base import Method, Question
from classifier.vision.matcher import Hints
from idcurate.core.errors import BadFileError, StoppedError
from idcurate.core.inputs import Batch, InputFile
from idcurate.core.pictures import Picture, page_of
from idcurate.core.progress import Progress
from labeler.models import Dataset
from labeler.suggestions import Answer
from prado.catalog import references_for
from prado.models import Design

MAX_TOP = 50
Line = dict[str, Any]
# By page, counted from 1: its document, and any further ones.
Answered = dict[int, tuple[Answer, list[Answer]]]
NO_ANSWER = Answer(candidates=[], known=False, twins=False, quad=None)


def require_catalog(dataset: Dataset | None) -> None:
    if not references_for(dataset.pk if dataset else None).exists():
        raise StoppedError("The catalog is empty. Import reference pictures first.")


def load_method(name: str | None, dataset: Dataset | None) -> Method:
    require_catalog(dataset)
    return methods.load(name, dataset)


def identify_batch(
    progress: Progress,
    batch: Batch,
    name: str | None,
    dataset: Dataset | None,
    hints: Hints,
    top: int,
) -> Iterator[Line]:
    """A line per picture. That of a bad file has no label, and an `error`."""
    index.update(progress)
    method = load_method(name, dataset)
    codes = dict(Design.objects.values_list("pk", "code"))

    def work(file: InputFile) -> list[Line]:
        try:
            return _lines(file.name, _answers(method, file.pictures(), hints, top), codes)
        except BadFileError as error:
            return [{"file": file.name, **as_line(NO_ANSWER, codes), "error": str(error)}]

    answered = 0
    for lines in progress.track("Identifying", batch.map(work), batch.size):
        answered += len(lines)
        yield from lines
    if not answered:
        progress.log("There is no picture there.")


def identify_picture(
    method: Method, name: str, data: bytes, page: int, hints: Hints, top: int
) -> Line:
    answers = _answers(method, [page_of(data, page)], hints, top)
    first, further = answers[page]
    return _lines(name, answers, codes_in(first, *further))[0]


def codes_in(*answers: Answer) -> dict[int, str]:
    named = {guess["design"] for answer in answers for guess in answer["candidates"]}
    return dict(Design.objects.filter(pk__in=named).values_list("pk", "code"))


def _answers(method: Method, pictures: list[Picture], hints: Hints, top: int) -> Answered:
    def ask(picture: Picture) -> tuple[Answer, list[Answer]]:
        further: list[Answer] = []
        return method.answer(Question(lambda: picture, hints, top, further=further)), further

    return {picture.page + 1: ask(picture) for picture in pictures}


def _lines(name: str, answers: Answered, codes: dict[int, str]) -> list[Line]:
    return [
        {
            "file": name,
            "page": page,
            **as_line(answer, codes),
            "further": [as_line(other, codes) for other in further],
        }
        for page, (answer, further) in answers.items()
    ]


def as_line(answer: Answer, codes: dict[int, str]) -> Line:
    candidates = [
        {"label": codes[each["design"]], "side": each["side"], "probability": each["probability"]}
        for each in answer["candidates"]
    ]
    nearest = candidates[0]["probability"] if candidates else 0.0
    best = candidates[0] if answer["known"] else {"label": None, "side": "", "probability": nearest}
    return {**best, "quad": answer["quad"], "twins": answer["twins"], "candidates": candidates}
