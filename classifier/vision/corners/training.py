"""Train the corner network on made-up scenes, and write it where the product reads it.

python -m classifier.vision.corners.training [--steps N]
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers

from classifier.vision import bundling
from classifier.vision.corners.finding import CELLS, SIDE, WEIGHTS
from classifier.vision.corners.scenes import Stage
from classifier.vision.exporting import export_onnx
from classifier.vision.specimens.chance import stream

BATCH, SEED = 16, 41
RECENT = 4000


def build() -> keras.Model:
    """From RGB levels to a coarse map of log-odds, whose zero line is the document's edge."""
    picture = keras.Input((SIDE, SIDE, 3))
    flow = _convolved(layers.Rescaling(1 / 64, -2)(picture), 12, stride=2)
    kept = []
    for channels, repeats in [(16, 0), (32, 1), (48, 1), (80, 2)]:
        flow = _convolved(flow, channels, stride=2)
        for _ in range(repeats):
            flow = flow + _convolved(flow, channels)
        kept.append(flow)
    for finer in reversed(kept[:-1]):
        channels = finer.shape[-1]
        coarser = layers.UpSampling2D()(_convolved(flow, channels, size=1))
        flow = _convolved(finer + coarser, channels)
    return keras.Model(picture, layers.Conv2D(1, 3, padding="same")(flow))


def _convolved(flow: Any, channels: int, size: int = 3, stride: int = 1) -> Any:
    flow = layers.Conv2D(channels, size, stride, padding="same", use_bias=False)(flow)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(flow))


def _batches(stage: Stage) -> Iterator[tuple[Any, Any]]:
    """Drawing costs as much as learning, so a scene serves a few times, turned and flipped."""
    rng = stream("scenes", SEED)
    recent = deque((np.dstack(stage.scene(rng)) for _ in range(RECENT // 4)), RECENT)
    while True:
        recent.extend(np.dstack(stage.scene(rng)) for _ in range(BATCH // 3))
        turned = (np.rot90(scene, rng.randrange(4)) for scene in rng.sample(recent, BATCH))
        batch = np.array([scene[:: rng.choice([1, -1])] for scene in turned]).astype(np.float32)
        yield batch[..., :3], batch[..., 3:] / 255


def _loss(masks: Any, odds: Any) -> Any:
    """Mostly about the pixels near an edge, since those place the corners."""
    around = keras.ops.average_pool(masks, 4, 4)
    is_near = keras.ops.max_pool(around * (1 - around), 3, 1, "same") > 0.01
    weights = keras.ops.image.resize(1 + 3 * keras.ops.cast(is_near, "float32"), (SIDE, SIDE))
    return weights * keras.ops.binary_crossentropy(masks, odds, from_logits=True)


def train(steps: int, path: Path) -> None:
    keras.utils.set_random_seed(SEED)
    network = build()
    enlarged = layers.UpSampling2D(SIDE // CELLS, interpolation="bilinear")(network.output)
    learner = keras.Model(network.input, enlarged)
    bundling.fit(learner, _loss, _batches(Stage(SEED)), steps)
    export_onnx(network, path, batch=1)


if __name__ == "__main__":
    train(*bundling.options(__doc__, WEIGHTS))
