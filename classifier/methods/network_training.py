"""Hand examples to the training process, and keep its checkpoints and what it makes."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from classifier.methods.base import version_of
from classifier.methods.learning import Example
from classifier.models import ModelVersion
from classifier.vision import cnn
from classifier.vision.cnn.examples import rows_within
from idcurate.core import files
from idcurate.core.progress import Epoch, Progress

# The most scans that are trained on as pictures. It bounds the scratch space and an epoch's time.
PICTURE_BUDGET = 20_000
CHECKPOINT_FORMAT = 1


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
