"""Train the zone's network on made-up characters, and write it where the product reads it.

python -m classifier.vision.mrz.training [--steps N]

It needs Debian's fonts-ocr-b, fonts-dejavu-core and fonts-liberation.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from classifier.vision import bundling
from classifier.vision.exporting import export_onnx
from classifier.vision.mrz.cells import OTHER, SIDE, WEIGHTS, normalised
from classifier.vision.mrz.lessons import sheet
from classifier.vision.specimens.chance import array_stream, stream

BATCH, SEED = 128, 9303
SHUFFLED_SHEETS = 800


def build() -> keras.Model:
    """To a score for each class, followed by the four corrections."""
    flow = view = keras.Input((SIDE, SIDE, 1))
    for channels, size, stride in [(24, 5, 2), (24, 3, 1), (48, 3, 2), (64, 3, 2)]:
        flow = layers.Conv2D(channels, size, stride, padding="same", use_bias=False)(flow)
        flow = layers.ReLU()(layers.BatchNormalization(momentum=0.95)(flow))
    flow = layers.Dense(192, use_bias=False)(layers.Flatten()(flow))
    flow = layers.ReLU()(layers.BatchNormalization(momentum=0.95)(flow))
    return keras.Model(view, layers.Dense(OTHER + 1 + 4)(flow))


def _batches() -> Iterator[tuple[Any, Any]]:
    rng = stream("zones", SEED)
    while True:
        sheets = [sheet(rng) for _ in range(SHUFFLED_SHEETS)]
        views, classes, corrections = map(np.concatenate, zip(*sheets, strict=True))
        truth = np.column_stack([classes, corrections]).astype(np.float32)
        for rows in array_stream(rng).permutation(len(views)).reshape(-1, BATCH):
            yield normalised(views[rows]), truth[rows]


def _loss(truth: Any, outputs: Any) -> Any:
    naming = ops.sparse_categorical_crossentropy(truth[:, 0], outputs[:, :-4], from_logits=True)
    placing = ops.sum(ops.abs(truth[:, 1:] - outputs[:, -4:]), axis=1)
    return naming + placing * ops.cast(truth[:, 0] < OTHER, "float32")


def train(steps: int, path: Path) -> None:
    keras.utils.set_random_seed(SEED)
    network = build()
    bundling.fit(network, _loss, _batches(), steps)
    export_onnx(network, path)


if __name__ == "__main__":
    train(*bundling.options(__doc__, WEIGHTS))
