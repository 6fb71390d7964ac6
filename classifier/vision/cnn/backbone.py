"""The exported backbone, run without TensorFlow."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from idcurate.core.geometry import Pixels

DEFAULT_WEIGHTS = "hf://timm/mobilenetv3_large_100.ra_in1k"
# Change this with the crops, the made-up examples or the backbone's layers.
PREPROCESSING = "mobilenetv3-grid-256x160-1"


class Backbone:
    """It runs on the calling thread alone, so it may be made before a fork and used after."""

    def __init__(self, onnx: bytes) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self.width: int = self._session.get_outputs()[0].shape[1]

    def embed(self, crops: Sequence[Pixels]) -> NDArray[np.float32]:
        """A row of `width` numbers for each crop, the same whichever way up the crop is."""
        embeddings = np.empty((len(crops), self.width), np.float32)
        for row, crop in enumerate(crops):  # on one thread, batches are no quicker
            feed = {self._input: crop[None].astype(np.float32)}
            embeddings[row] = self._session.run(None, feed)[0][0]
        return embeddings
