"""The training process. It takes one task as JSON and answers in JSON Lines (see `process`)."""

import json
import os
import sys
import threading
from pathlib import Path
from typing import TextIO

from idcurate.core.errors import StoppedError


class Child:
    def __init__(self, channel: TextIO) -> None:
        self._channel = channel

    def send(self, **message: object) -> None:
        print(json.dumps(message), file=self._channel, flush=True)

    def report(self, line: str) -> None:
        self.send(report=line)

    def progress(self, done: int, total: int) -> None:
        self.send(progress=[done, total])

    def export(self, weights: str, folder: str) -> None:
        from classifier.vision.cnn import network

        self.report(f"Loading the pretrained weights from {weights}.")
        backbone = network.build_backbone(weights)
        self.report("Exporting the backbone.")
        backbone.save(Path(folder, "backbone.keras"))
        network.export_onnx(backbone, Path(folder, "backbone.onnx"))

    def fit(self, training: str, validation: str, class_count: int, folder: str, seed: int) -> None:
        import keras
        import tensorflow as tf

        from classifier.vision.cnn import Examples, learning, network

        keras.utils.set_random_seed(seed % 2**32)
        backbone = keras.saving.load_model(Path(folder, "backbone.keras"))
        examples = Examples.load(Path(training))
        device = "GPU" if tf.config.list_physical_devices("GPU") else "CPU"
        self.report(
            f"Fitting {class_count:,} classes to {len(examples):,} examples on the {device}."
        )
        head = learning.train_head(
            examples, Examples.load(Path(validation)), class_count, self.report, self.progress
        )
        network.build_classifier(backbone, head).save(Path(folder, "model.keras"))
        Path(folder, "head.npz").write_bytes(head.to_bytes())


def _exit_with_parent() -> None:
    os.read(0, 1)  # the parent never writes, so this returns when its end of the pipe closes
    os._exit(1)


def _use_float32() -> None:
    import keras
    import tensorflow as tf

    tf.config.experimental.enable_tensor_float_32_execution(False)
    keras.config.set_floatx("float32")
    keras.config.set_dtype_policy("float32")
    keras.config.set_image_data_format("channels_last")


def main(task: str, arguments: str) -> int:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    child = Child(os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)  # libraries print to standard output too
    try:
        _use_float32()
        getattr(child, task)(**json.loads(arguments))
    except StoppedError as error:
        child.send(stopped=str(error))
        return 1
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300]
        child.send(stopped=f"The training process failed: {type(error).__name__}: {cause}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
