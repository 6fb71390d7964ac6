"""What the methods that are Keras networks have in common."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.methods.base import Method, Question, ranked, version_of
from classifier.methods.framing import Framing, QuickFraming
from classifier.methods.learning import Example, Learner
from classifier.models import ModelVersion
from classifier.registry import active_model
from classifier.vision import cnn
from classifier.vision.cnn.examples import rows_within
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import Decodable, Pixels, Quad
from idcurate.core.progress import Epoch, Progress
from labeler.models import Dataset
from labeler.suggestions import Answer, Guess
from prado import catalog

# The most scans that are trained on as pictures. It bounds the scratch space and an epoch's time.
PICTURE_BUDGET = 20_000
CHECKPOINT_FORMAT = 1

# From a question and the document's corners to a probability for each of the model's classes.
Network = Callable[[Question, Quad | None], NDArray[np.float32]]


class NetworkJudge:
    """From a network's outputs, one for each (design, side), to an answer."""

    def __init__(self, network: Network, classes: Sequence[tuple[int, str]]) -> None:
        self._network, self.redirects = network, catalog.redirects()
        self._sides = [side for _, side in classes]
        # 0 stands for a retired design, whose probability goes to "unknown".
        self._designs = np.array([self.redirects.get(each, each) or 0 for each, _ in classes])

    def __call__(self, question: Question, quad: Quad | None) -> Answer:
        """A design's probability is the sum over its sides."""
        outputs = self._network(question, quad) * (self._designs > 0)
        totals = np.bincount(self._designs, outputs)
        guesses: dict[int, Guess] = {}
        for output in np.argsort(-outputs)[: 3 * question.top]:
            design = int(self._designs[output])
            guess = Guess(
                design=design,
                side=self._sides[output],
                reference=None,
                probability=round(float(totals[design]), 4),
                score=None,
            )
            if design:
                guesses.setdefault(design, guess)
        return ranked(guesses.values(), question.top, quad)


class NetworkMethod(Method):
    def __init__(self, model: ModelVersion, network: Network) -> None:
        self._judge = NetworkJudge(network, model.classes)
        # The corner network cannot tell a document's top, which only `cnn` does not mind.
        is_quick = model.preprocessing == cnn.PREPROCESSING
        self._framing = (QuickFraming if is_quick else Framing)(model.dataset)
        self.name, self.needs, self.network = model.method, (self._framing.matcher,), network
        redirects = sorted(self._judge.redirects.items())
        self.version = version_of(model.folder, self._framing.version, redirects)

    def compute(self, question: Question) -> Answer:
        return self._framing.judged(question, self._judge)


class NetworkLearner(Learner):
    # For a model card: what it is, and how its input is made from a picture.
    description: str
    input_note: str

    @abstractmethod
    def network(self, model: ModelVersion) -> Network: ...

    @abstractmethod
    def crop(self, picture: Decodable, quad: Quad | None) -> Pixels:
        """The network's input."""

    @abstractmethod
    def parts(self, model: ModelVersion) -> list[str]:
        """The stored files that the training process builds the whole Keras model from."""

    def method(self, model: ModelVersion) -> NetworkMethod:
        return NetworkMethod(model, self.network(model))

    def active(self, name: str, dataset: Dataset | None) -> NetworkMethod:
        if model := active_model(dataset, name):
            return NetworkMethod(model, _kept(self, model, model.folder))
        if dataset is None:
            raise StoppedError(
                "A CNN belongs to the dataset that it was trained on. Name the dataset."
            )
        raise StoppedError(f"{dataset} has no trained {name} yet. Train one first.")


@lru_cache(maxsize=2)
def _kept(learner: NetworkLearner, model: ModelVersion, folder: str) -> Network:
    """A process loads the active version once, and another as soon as that one is active."""
    return learner.network(model)


def within(progress: Progress, budget: int, scans: Sequence[Example], seed: int) -> list[Example]:
    rows = rows_within(budget, np.array([each.design for each in scans], np.int64), seed)
    if len(rows) < len(scans):
        progress.log(f"Using {len(rows):,} of {len(scans):,} scans; common designs give way.")
    return [scans[row] for row in rows]


def run_training(
    progress: Progress, task: str, model: ModelVersion, scratch: Path, seed: int, learned: Any
) -> list[Epoch]:
    """A checkpoint is resumed only if what is `learned` from is the same as it was then."""
    name = version_of(CHECKPOINT_FORMAT, task, model.classes, model.preprocessing, seed, learned)
    stored, checkpoint = f"{model.folder}/checkpoints/{name}.npz", scratch / f"{name}.npz"
    with suppress(FileNotFoundError):
        checkpoint.write_bytes(files.read(stored))
    arguments = {
        "folder": scratch,
        "checkpoint": checkpoint,
        "class_count": len(model.classes),
        "seed": seed,
        "epochs": model.max_epochs,
    }
    step, keeping = "Starting the training process", _KeepingEpochs(progress, checkpoint, stored)
    return list(cnn.run_task(keeping, step, f"classifier.vision.cnn.{task}", arguments))


class _KeepingEpochs(Progress):
    """Stores each epoch's checkpoint, from which any host can go on."""

    def __init__(self, progress: Progress, checkpoint: Path, name: str) -> None:
        self._progress, self._checkpoint, self._name = progress, checkpoint, name

    def update(self, step: str, done: int, total: int | None) -> None:
        self._progress.update(step, done, total)

    def log(self, line: str) -> None:
        self._progress.log(line)

    def plot(self, epochs: list[Epoch]) -> None:
        if self._checkpoint.exists():
            files.store(self._name, self._checkpoint)
        self._progress.plot(epochs)


def keep(model: ModelVersion, scratch: Path, *names: str) -> None:
    """Store what training made. Its checkpoints are then of no more use."""
    for name in names:
        files.store(f"{model.folder}/{name}", scratch / name)
    files.delete_folder(f"{model.folder}/checkpoints")
