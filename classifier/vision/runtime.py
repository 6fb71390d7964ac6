"""Run an exported network without TensorFlow."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Runtime:
    """It runs on the calling thread alone, so it may be made before a fork and used after."""

    def __init__(self, onnx: bytes) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self.output_shape: list[int] = self._session.get_outputs()[0].shape[1:]

    def outputs(self, one: ArrayLike) -> list[NDArray[np.float32]]:
        """For one input. On one thread, batches are no quicker."""
        feed = {self._input: np.asarray(one, np.float32)[None]}
        return [output[0] for output in self._session.run(None, feed)]
