"""The loop that trains every network: seeded, stopping early, and resuming from a checkpoint."""

import json
import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from idcurate.core.errors import StoppedError
from idcurate.core.progress import Epoch, Progress

MIN_GAIN = 1e-3
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Lesson:
    inputs: Callable[[Rows], NDArray[Any]]
    classes: NDArray[np.integer[Any]]
    weights: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class Plan:
    """Training stops after `epochs`, or once the best one lies `patience` epochs back."""

    optimizer: keras.Optimizer
    loss: Callable[..., Any]
    batch: int
    epochs: int
    patience: int
    seed: int


def train(
    progress: Progress,
    model: keras.Model,
    plan: Plan,
    training: Lesson,
    validation: Lesson,
    checkpoint: Path,
) -> list[Epoch]:
    """Leaves the model at its least validation loss, or training loss if nothing validates.

    Epoch 0 is the model as it came.
    """
    # Compiling with XLA takes longer than a head's training, and is slower on a CPU.
    model.compile(
        plan.optimizer, plan.loss, metrics=["sparse_categorical_accuracy"], jit_compile=False
    )
    plan.optimizer.build(model.trainable_variables)
    state = [*model.variables, *plan.optimizer.variables]
    history, best = _restore(checkpoint, state) if checkpoint.exists() else ([], [])
    device = "GPU" if tf.config.list_physical_devices("GPU") else "CPU"
    weights = sum(math.prod(each.shape) for each in model.trainable_weights)
    examples = len(training.classes)
    progress.log(f"Training {weights:,} weights on {examples:,} examples, on the {device}.")
    if history:
        progress.log(f"Resuming after epoch {len(history) - 1}.")
        progress.plot(history)
    while not _is_over(history, plan):
        history.append(_epoch(progress, model, plan, training, validation, len(history)))
        if best_epoch(history) == len(history) - 1:
            best = model.get_weights()
        if len(history) > 1:
            _save(checkpoint, state, history, best)
        progress.plot(history)
        progress.log(_described(history[-1]))
    progress.log(f"Keeping epoch {best_epoch(history)}.")
    model.set_weights(best)
    return history


def _is_over(history: list[Epoch], plan: Plan) -> bool:
    last = len(history) - 1
    return last >= plan.epochs or last - best_epoch(history) >= plan.patience


def best_epoch(history: list[Epoch]) -> int:
    best, least = 0, math.inf
    for number, epoch in enumerate(history):
        if (loss := epoch.get("validation_loss", epoch.get("loss", 0))) < least - MIN_GAIN:
            best, least = number, loss
    return best


def _epoch(
    progress: Progress,
    model: keras.Model,
    plan: Plan,
    training: Lesson,
    validation: Lesson,
    number: int,
) -> Epoch:
    def batches(lesson: Lesson) -> Iterator[Rows]:
        order = np.random.default_rng([plan.seed, number]).permutation(len(lesson.classes))
        return (order[start : start + plan.batch] for start in range(0, len(order), plan.batch))

    def run(step: str, on_batch: Callable[..., list[float]], lesson: Lesson) -> list[float]:
        sums, done = np.zeros(2), 0
        for rows in batches(lesson):
            model.reset_metrics()
            weights = None if lesson.weights is None else lesson.weights[rows]
            sums += len(rows) * np.array(
                on_batch(lesson.inputs(rows).astype(np.float32), lesson.classes[rows], weights)
            )
            done += len(rows)
            progress.update(f"{step}, epoch {number}", done, len(lesson.classes))
        if not np.isfinite(sums).all():
            raise StoppedError("Training diverged: its loss is not a number. Try another seed.")
        return [round(float(each), 6) for each in sums / done]

    epoch: Epoch = {}
    if number or not len(validation.classes):
        on_batch = model.train_on_batch if number else model.test_on_batch
        epoch["loss"], epoch["accuracy"] = run("Training", on_batch, training)
    if len(validation.classes):
        measured = run("Validating", model.test_on_batch, validation)
        epoch["validation_loss"], epoch["validation_accuracy"] = measured
    return {"epoch": number, **epoch}


def _described(epoch: Epoch) -> str:
    parts = [
        f"{name} loss {epoch[f'{prefix}loss']:.4f}, accuracy {epoch[f'{prefix}accuracy']:.1%}"
        for name, prefix in (("training", ""), ("validation", "validation_"))
        if f"{prefix}loss" in epoch
    ]
    return f"Epoch {epoch['epoch']}: {'; '.join(parts)}"


def _save(path: Path, state: list[Any], history: list[Epoch], best: list[NDArray[Any]]) -> None:
    """It appears whole or not at all."""
    partial = path.with_suffix(".partial")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with partial.open("wb") as file:
        np.savez(file, json.dumps(history), *(each.numpy() for each in state), *best)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _restore(path: Path, state: list[Any]) -> tuple[list[Epoch], list[NDArray[Any]]]:
    with np.load(path) as stored:
        history, *arrays = (stored[f"arr_{number}"] for number in range(len(stored)))
    for variable, value in zip(state, arrays, strict=False):
        variable.assign(value)
    return json.loads(history.item()), arrays[len(state) :]
