"""Run one crop through a Keras model, and note what each layer does and what the class rests on."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from classifier.vision.cnn.insight import Insight, stretched
from classifier.vision.cnn.whole import assemble, scoring_layer
from idcurate.core.geometry import Pixels
from idcurate.core.progress import Progress

WITHOUT_FILTERS = (layers.InputLayer, layers.Rescaling, layers.ZeroPadding2D)


def look(progress: Progress, parts: list[str], outputs: list[int], folder: str) -> None:
    """From crop.npy in the folder to insight.npz beside it."""
    insight = probe(assemble(parts), np.load(Path(folder, "crop.npy")), outputs)
    Path(folder, "insight.npz").write_bytes(insight.to_bytes())


def probe(model: keras.Model, crop: Pixels, outputs: list[int]) -> Insight:
    """The heat is for the best of these outputs. The model is of no other use afterwards.

    It is Grad-CAM with each place's own gradient. These networks care where a thing is, so
    the usual mean over places would cancel out.
    """
    tf.config.run_functions_eagerly(True)
    seen: dict[keras.Layer, tf.Tensor] = {}
    scoring = scoring_layer(model)
    scoring.activation = keras.activations.linear
    for layer in _layers_of(model):
        if isinstance(layer, layers.UnitNormalization):
            layer.call = _by_a_fixed_length
        layer.call = _noting(seen, layer, layer.call)
    batch = tf.constant(crop[None], tf.float32)
    model(batch, training=False)
    maps = {
        layer: output
        for layer, output in seen.items()
        if len(output.shape) == 4 and not isinstance(layer, WITHOUT_FILTERS)
    }
    last = [layer for layer in maps if layer.weights][-1]
    seen.clear()
    # Only what follows that layer is taped: on a CPU, grouped convolutions have no gradient here.
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        last.call = _watching(tape, last.call)
        model(batch, training=False)
        score = ops.max(ops.take(seen[scoring][0], outputs))
    heat = np.maximum((tape.gradient(score, seen[last]) * seen[last])[0].numpy().sum(axis=-1), 0)
    activations = {layer.name: stretched(output[0].numpy()) for layer, output in maps.items()}
    return Insight(crop, heat / (heat.max() or 1), activations)


def _watching(tape: tf.GradientTape, call: Callable[..., Any]) -> Any:
    def watched(*arguments: Any, **options: Any) -> Any:
        output = call(*arguments, **options)
        tape.watch(output)
        return output

    return watched


def _layers_of(model: keras.Model) -> Iterator[keras.Layer]:
    for layer in model.layers:
        yield from _layers_of(layer) if isinstance(layer, keras.Model) else [layer]


def _noting(seen: dict[Any, Any], layer: keras.Layer, call: Callable[..., Any]) -> Any:
    def noted(*arguments: Any, **options: Any) -> Any:
        output = call(*arguments, **options)
        seen.setdefault(layer, output)  # a second call is for the crop upside down
        return output

    return noted


def _by_a_fixed_length(rows: tf.Tensor) -> tf.Tensor:
    """Through the length, a perfect match would have no gradient at all."""
    return rows / ops.stop_gradient(ops.norm(rows, axis=-1, keepdims=True) + 1e-12)
