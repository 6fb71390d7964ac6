"""What every method that learns is: examples in, a stored model out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from django.db.models import QuerySet

from classifier.methods.base import Method
from classifier.models import ModelVersion
from idcurate.core.errors import BadFileError
from idcurate.core.geometry import Quad
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from labeler.filters import FLAGS
from labeler.models import Dataset, Scan
from labeler.models.scans import ScanFile
from prado.catalog import references_for
from prado.models import Reference

Result = TypeVar("Result")


class Example(NamedTuple):
    """A labelled scan, light enough to hold by the hundred thousand."""

    scan: int
    stored: ScanFile
    quad: Quad | None
    design: int
    side: str


class Learner(ABC):
    # The method whose versions it makes, where that is not its own name.
    makes = ""

    @abstractmethod
    def fit(
        self,
        progress: Progress,
        model: ModelVersion,
        training: Sequence[Example],
        validation: Sequence[Example],
        seed: int,
    ) -> None:
        """Write into `model.folder`, and set `classes`, `preprocessing` and `backbone`.

        `model` need not be saved, and has only its dataset, method, folder and `max_epochs`.
        After a kill the folder is as it was left. A learner that has epochs sets `curves`.
        """

    @abstractmethod
    def method(self, model: ModelVersion) -> Method:
        """What answers with a fitted model."""


def references_to_learn(dataset: Dataset) -> QuerySet[Reference]:
    """The shared ones, but for those made from a file that the dataset has: it may be tested on."""
    own = Scan.objects.filter(FLAGS["shared"], source__sha256__in=dataset.sources.values("sha256"))
    return references_for(None).exclude(pk__in=own.values("promoted_to"))


def over_readable(
    progress: Progress, step: str, work: Callable[[Example], Result], examples: Sequence[Example]
) -> Iterator[tuple[Example, Result]]:
    """Do the work on all cores. A scan that cannot be read is logged and left out."""

    def attempt(row: int) -> list[Result]:
        try:
            return [work(examples[row])]
        except (BadFileError, FileNotFoundError):
            return []

    outcomes = progress.track(step, parallel_map(attempt, range(len(examples))), len(examples))
    for outcome, example in zip(outcomes, examples, strict=True):
        if outcome:
            yield example, outcome[0]
        else:
            progress.log(f"Scan {example.scan} is left out: its stored file is missing or damaged.")
