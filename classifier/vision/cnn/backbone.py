"""The exported backbone, run without TensorFlow."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier.vision.runtime import Runtime
from idcurate.core.geometry import Pixels

DEFAULT_WEIGHTS = "hf://timm/mobilenetv3_large_100.ra_in1k"
# Change this with the crops, the made-up examples or the backbone's layers.
PREPROCESSING = "mobilenetv3-grid-192x128-2"


class Backbone:
    """An exported network that gives one row of numbers for a crop."""

    def __init__(self, onnx: bytes) -> None:
        self._runtime = Runtime(onnx)
        self.width = self._runtime.output_shape[0]

    def embed(self, crops: Sequence[Pixels]) -> NDArray[np.float32]:
        embeddings = np.empty((len(crops), self.width), np.float32)
        for row, crop in enumerate(crops):
            embeddings[row] = self._runtime.outputs(crop)[0]
        return embeddings
