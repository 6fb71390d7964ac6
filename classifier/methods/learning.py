"""What every method that learns is: examples in, a stored model out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from classifier.methods.base import Method
from classifier.models import ModelVersion
from idcurate.core.geometry import Quad
from idcurate.core.progress import Progress
from labeler.models.scans import ScanFile


class Example(NamedTuple):
    """A labelled scan, light enough to hold by the hundred thousand."""

    scan: int
    stored: ScanFile
    quad: Quad | None
    design: int
    side: str


class Learner(ABC):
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

        `model` need not be saved, and has only its dataset, method and folder.
        """

    @abstractmethod
    def method(self, model: ModelVersion) -> Method:
        """What answers with a fitted model."""
