"""Train one of the papers' learners on the references and some checked scans."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from classifier.methods.learning import Example, Learner, references_to_learn
from classifier.methods.papers.subjects import FORMAT, Subject
from classifier.methods.papers.trained import MODEL_FILE, Recipe, TrainedMethod
from classifier.methods.papers.views import Straightened
from classifier.models import ModelVersion
from classifier.vision.papers import classifiers
from classifier.vision.papers.arrays import Array, Arrays, Floats, packed
from idcurate.core import files
from idcurate.core.errors import BadFileError, StoppedError
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from prado.models import Reference

# Of a larger catalog, only the designs that have training scans are learned.
WHOLE_CATALOG_UP_TO = 600
MOST_DESIGNS = 1000
# Fitting holds all vectors, and the dot product of each pair.
MOST_VECTORS, MOST_NUMBERS = 8000, 4000 * 32_768
VOCABULARY_PICTURES = 400
# Of each reference whose design has no scan, since a flat picture says little about photos.
MADE_UP_PHOTOS = 2
TOO_LITTLE = "Training needs pictures of two designs or more, with something to see in them."


class Lesson(NamedTuple):
    subject: Subject
    design: int
    side: str


class PaperLearner(Learner):
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def method(self, model: ModelVersion) -> TrainedMethod:
        return TrainedMethod(self.recipe, model)

    def fit(
        self,
        progress: Progress,
        model: ModelVersion,
        training: Sequence[Example],
        validation: Sequence[Example],
        seed: int,
    ) -> None:
        whole_pictures = not isinstance(self.recipe.view, Straightened)
        references = list(references_to_learn(model.dataset))
        lessons = _in_turns(_lessons(progress, references, training, seed, whole_pictures))
        model.backbone, model.preprocessing = self.recipe.view.prepare(progress), FORMAT

        def rows(lesson: Lesson) -> Array:
            return self.recipe.view.training_rows(lesson.subject, model.backbone)

        def tick() -> None:
            progress.update(f"Fitting {model.method}", 0, None)

        # Thread pools do not survive the forks that follow.
        with threadpool_limits(1):
            fitted = self._vocabulary(progress, lessons, rows, seed)
            vectors, pictures = _vectors(
                progress, lessons, lambda lesson: self.recipe.vectors(fitted, rows(lesson))
            )
            if len({lessons[picture].design for picture in pictures}) < 2:
                raise StoppedError(TOO_LITTLE)
            named = _with_sides([lessons[picture] for picture in pictures], vectors)
            model.classes = sorted(set(named))
            numbers = {each: number for number, each in enumerate(model.classes)}
            classes = np.array([numbers[each] for each in named])
            fitted |= classifiers.fit(
                self.recipe.classifier, vectors, classes, pictures, seed, tick
            )
        files.write(f"{model.folder}/{MODEL_FILE}", packed({**fitted, "format": np.array(FORMAT)}))

    def _vocabulary(
        self, progress: Progress, lessons: list[Lesson], rows: Callable[[Lesson], Array], seed: int
    ) -> Arrays:
        if (encoding := self.recipe.encoding) is None:
            return {}
        chosen, rng = lessons[:VOCABULARY_PICTURES], np.random.default_rng(seed)
        each = encoding.sample_size // len(chosen) + 1
        described = _readable(progress, "Extracting descriptors", rows, chosen)
        sample = [part[rng.permutation(len(part))[:each]] for _, part in described]
        if not sample:
            raise StoppedError(TOO_LITTLE)
        progress.update("Fitting the vocabulary", 0, None)
        return encoding.fit(np.vstack(sample), seed)


def _lessons(
    progress: Progress,
    references: list[Reference],
    training: Sequence[Example],
    seed: int,
    whole_pictures: bool,
) -> list[Lesson]:
    seen = {example.design for example in training}
    if len(references) > WHOLE_CATALOG_UP_TO:
        references = [each for each in references if each.design_id in seen]
        progress.log(f"In a catalog this large it learns the {len(seen):,} designs with scans.")
    lessons = [Lesson(Subject.of(each), each.design_id, each.side) for each in references]
    if whole_pictures:
        lessons += [
            Lesson(Subject.photo_of(each, number), each.design_id, each.side)
            for number in range(MADE_UP_PHOTOS)
            for each in references
            if each.design_id not in seen
        ]
    lessons += [
        Lesson(Subject(each.stored.picture, each.stored.cache, each.quad), each.design, each.side)
        for each in Random(seed).sample(training, len(training))
    ]
    designs = len({lesson.design for lesson in lessons})
    if designs < 2:
        raise StoppedError(TOO_LITTLE)
    if designs > MOST_DESIGNS:
        raise StoppedError(f"It learns at most {MOST_DESIGNS:,} designs; there are {designs:,}.")
    return lessons


def _in_turns(lessons: list[Lesson]) -> list[Lesson]:
    """Each design's first, then each one's second, so that a limit cuts only the common ones."""
    met: Counter[int] = Counter()

    def turn(lesson: Lesson) -> int:
        met[lesson.design] += 1
        return met[lesson.design]

    return sorted(lessons, key=turn)


def _readable(
    progress: Progress, step: str, describe: Callable[[Lesson], Array], lessons: list[Lesson]
) -> Iterator[tuple[int, Array]]:
    """Each lesson's number and rows, but for plain pictures and damaged files."""

    def work(number: int) -> Array | None:
        try:
            return describe(lessons[number])
        except (BadFileError, FileNotFoundError):
            return None

    described = progress.track(step, parallel_map(work, range(len(lessons))), len(lessons))
    for number, rows in enumerate(described):
        if rows is None:
            progress.log("A stored picture is missing or damaged, and was left out.")
        elif rows.any():
            yield number, rows


def _vectors(
    progress: Progress, lessons: list[Lesson], describe: Callable[[Lesson], Array]
) -> tuple[Floats, Array]:
    """As many as the limits allow, and the number of the lesson that each is from."""
    vectors, pictures = np.empty((0, 0), np.float32), list[int]()
    for number, rows in _readable(progress, "Describing pictures", describe, lessons):
        views, width = rows.shape
        if not pictures:
            most = min(len(lessons), min(MOST_VECTORS, MOST_NUMBERS // width) // views)
            vectors = np.empty((most * views, width), np.float32)
        elif len(pictures) == len(vectors):
            progress.log(f"Its limit on memory admits {most:,} of {len(lessons):,} pictures.")
            break
        vectors[len(pictures) : len(pictures) + views] = rows
        pictures += [number] * views
    return vectors[: len(pictures)], np.array(pictures)


def _with_sides(lessons: list[Lesson], vectors: Floats) -> list[tuple[int, str]]:
    """A picture of no known side takes that of the most similar one of its design."""
    designs = np.array([lesson.design for lesson in lessons])
    sides = np.array([lesson.side for lesson in lessons], object)
    for design in np.unique(designs[sides == ""]):
        told, untold = (np.flatnonzero((designs == design) & m) for m in (sides != "", sides == ""))
        if len(told):
            sides[untold] = sides[told[(vectors[untold] @ vectors[told].T).argmax(axis=1)]]
    return list(zip(designs.tolist(), sides.tolist(), strict=True))
