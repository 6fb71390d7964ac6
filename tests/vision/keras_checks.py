"""Experiments for the training process, which starts once for all of them."""

from pathlib import Path

import keras
import numpy as np
from keras import layers

from classifier.vision.cnn import vilas
from classifier.vision.cnn.epochs import Lesson, Plan, train
from classifier.vision.cnn.probing import probe
from idcurate.core.progress import Progress


class KilledAfterEpoch2(Progress):
    def update(self, step, done, total):
        if step.endswith("epoch 3"):
            raise InterruptedError


def trained(progress, checkpoint, contrary=False):
    """With `contrary`, all that it learns makes it worse on validation."""
    keras.utils.set_random_seed(0)
    points = np.random.default_rng(0).normal(size=(40, 3))
    classes = (points[:, 0] > 0).astype(int)
    model = keras.Sequential([keras.Input((3,)), layers.Dropout(0.2), layers.Dense(2)])
    before = model.get_weights()
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    plan = Plan(keras.optimizers.Adam(0.1), loss, batch=8, epochs=5, patience=3, seed=1)
    model.set_weights([0 * each for each in before])
    lessons = Lesson(points.__getitem__, classes), Lesson(points.__getitem__, classes ^ contrary)
    history = train(progress, model, plan, *lessons, checkpoint)
    return {"history": history, "weights": model.get_weights()[0].tolist()}


def heat_of_each_class():
    """The first class is a bright left edge and the second a bright top, under a unit length."""
    crop = keras.Input((4, 6, 3))
    brightness, scores = layers.Conv2D(2, 1, name="brightness"), layers.Dense(2, "softmax")
    flat = layers.UnitNormalization()(layers.Flatten()(brightness(crop)))
    weights = np.zeros((4, 6, 2, 2))
    weights[:, 0, 0, 0] = weights[0, :, 0, 1] = 1
    model = keras.Model(crop, scores(flat))
    brightness.set_weights([np.array([[[[1, 0]] * 3]]), np.zeros(2)])
    scores.set_weights([weights.reshape(-1, 2), np.zeros(2)])
    pixels = np.full((4, 6, 3), 100, np.uint8)
    pixels[3, 5] = 200
    insights = [probe(_copy(model), pixels, [output]) for output in (0, 1)]
    return {
        "heat": [each.heat.tolist() for each in insights],
        "filters": {name: maps.tolist() for name, maps in insights[0].activations.items()},
    }


def _copy(model):
    copy = keras.models.clone_model(model)
    copy.set_weights(model.get_weights())
    return copy


def run_all(progress, folder, shape):
    thesis = vilas.build(shape, 144)
    try:
        trained(KilledAfterEpoch2(), Path(folder, "killed.npz"))
    except InterruptedError:
        resumed = trained(progress, Path(folder, "killed.npz"))
    return {
        "parameters": thesis.count_params(),
        "listing": [[each.output.shape[1:], each.count_params()] for each in thesis.layers[1:]],
        "resumed": resumed,
        "straight": trained(Progress(), Path(folder, "straight.npz")),
        "contrary": trained(Progress(), Path(folder, "contrary.npz"), contrary=True),
        **heat_of_each_class(),
    }
