"""Train the head's prototypes in Keras, starting from the discriminant analysis."""

import math
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from classifier.vision.cnn.epochs import Lesson, Plan, train
from classifier.vision.cnn.examples import Examples
from classifier.vision.cnn.head import Head, discriminant_head, with_thresholds
from idcurate.core.progress import Epoch, Progress

BATCH = 256
# Plain SGD moves only the prototypes that get confused. Adam would shake all of them.
LEARNING_RATE = 1.0
MAX_EPOCHS = 20
MAX_COMPARISONS = 300_000_000  # of an example with a class, over all epochs
PATIENCE = 2


def fit_head(
    progress: Progress,
    folder: str,
    checkpoint: str,
    class_count: int,
    seed: int,
    epochs: int | None,
) -> list[Epoch]:
    """From training.npz and validation.npz in the folder to head.npz beside them."""
    training, validation = (
        Examples.load(Path(folder, f"{name}.npz")) for name in ("training", "validation")
    )
    head = discriminant_head(training, class_count)
    affordable = min(MAX_EPOCHS, math.ceil(MAX_COMPARISONS / (len(training) * class_count)))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    optimizer = keras.optimizers.SGD(LEARNING_RATE)
    plan = Plan(optimizer, loss, BATCH, epochs or affordable, PATIENCE, seed)
    model = _trainable(head)
    lessons = _lesson(head, training, weighted=True), _lesson(head, validation, weighted=False)
    history = train(progress, model, plan, *lessons, Path(checkpoint))
    prototypes = model.get_weights()[0] * head.prototypes.any(axis=0)
    head = with_thresholds(replace(head, prototypes=prototypes), training)
    Path(folder, "head.npz").write_bytes(head.to_bytes())
    return history


def _lesson(head: Head, examples: Examples, weighted: bool) -> Lesson:
    directions = np.empty((len(examples), len(head.prototypes)), np.float16)  # saves memory
    start = 0
    for chunk in examples.chunks():
        directions[start : start + len(chunk)] = head.directions(chunk.embeddings)
        start += len(chunk)
    return Lesson(directions.__getitem__, examples.classes, examples.weights if weighted else None)


def _trainable(head: Head) -> keras.Model:
    width, class_count = head.prototypes.shape
    unit_columns = keras.constraints.UnitNorm()
    model = keras.Sequential(
        [
            keras.Input((width,)),
            keras.layers.Dense(class_count, use_bias=False, kernel_constraint=unit_columns),
            keras.layers.Rescaling(head.sharpness),
        ]
    )
    model.set_weights([head.prototypes])
    return model
