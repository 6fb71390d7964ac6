"""Run trained models without TensorFlow."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray


def quiet_onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Runtime:
    """It runs on the calling thread alone, so it may be made before a fork and used after."""

    def __init__(self, onnx: bytes) -> None:
        onnxruntime = quiet_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self.output_shape: list[int] = self._session.get_outputs()[0].shape[1:]

    def outputs(self, one: ArrayLike) -> list[NDArray[np.float32]]:
        """For one input. On one thread, batches of whole pictures are no quicker."""
        return [output[0] for output in self.batch_outputs(np.asarray(one)[None])]

    def batch_outputs(self, many: ArrayLike) -> list[NDArray[np.float32]]:
        return list(self._session.run(None, {self._input: np.asarray(many, np.float32)}))


@cache
def bundled(path: Path) -> Runtime:
    """A network that comes with idcurate, loaded once."""
    return Runtime(path.read_bytes())


@cache
def face_finder() -> cv2.CascadeClassifier:
    folder = Path(cv2.__file__).parent / "data"
    return cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))
