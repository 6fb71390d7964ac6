"""Train the head's prototypes in Keras, starting from the discriminant analysis."""

import math
from collections.abc import Callable
from dataclasses import replace

import keras
import numpy as np
from numpy.typing import NDArray

from classifier.vision.cnn.examples import Examples
from classifier.vision.cnn.head import Head, discriminant_head, with_thresholds

BATCH = 256
# Plain SGD moves only the prototypes that get confused. Adam would shake all of them.
LEARNING_RATE = 1.0
MAX_EPOCHS = 20
MAX_COMPARISONS = 300_000_000  # of an example with a class, over all epochs
PATIENCE = 2
MIN_GAIN = 1e-4


def train_head(
    training: Examples,
    validation: Examples,
    class_count: int,
    report: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> Head:
    """Keeps the epoch with the least validation loss, or training loss if nothing validates."""
    head = discriminant_head(training, class_count)
    validation = validation[np.isin(validation.classes, training.classes)]
    model = _trainable(head)
    inputs = _directions(head, training)
    name, judge = "training", (inputs, training.classes)
    if len(validation):
        name, judge = "validation", (_directions(head, validation), validation.classes)
    epochs = min(MAX_EPOCHS, math.ceil(MAX_COMPARISONS / (len(training) * class_count)))
    best_loss, best_epoch, prototypes = math.inf, 0, head.prototypes
    for epoch in range(epochs + 1):
        if epoch:
            model.fit(inputs, training.classes, BATCH, sample_weight=training.weights, verbose=0)
        loss, accuracy = model.evaluate(*judge, BATCH, verbose=0)
        report(f"Epoch {epoch}: {name} loss {loss:.4f}, accuracy {accuracy:.1%}")
        progress(epoch, epochs + 1)
        if loss < best_loss - MIN_GAIN:
            best_loss, best_epoch, [prototypes] = loss, epoch, model.get_weights()
        elif epoch - best_epoch >= PATIENCE:
            break
    report(f"Keeping epoch {best_epoch}.")
    seen = head.prototypes.any(axis=0)
    return with_thresholds(replace(head, prototypes=prototypes * seen), training)


def _directions(head: Head, examples: Examples) -> NDArray[np.float16]:
    """Stored at half precision to save memory. The model computes in float32."""
    return np.vstack(
        [head.directions(chunk.embeddings).astype(np.float16) for chunk in examples.chunks()]
    )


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
    model.compile(
        keras.optimizers.SGD(LEARNING_RATE),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["sparse_categorical_accuracy"],
        jit_compile=False,  # compiling takes longer than this model's training
    )
    return model
