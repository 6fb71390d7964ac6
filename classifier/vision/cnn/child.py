"""The training process. It calls one function, and reports in JSON Lines (see `process`)."""

import json
import os
import sys
import threading
from pkgutil import resolve_name
from typing import TextIO

from idcurate.core.errors import StoppedError
from idcurate.core.progress import Epoch, Progress


class ToParent(Progress):
    def __init__(self, channel: TextIO) -> None:
        self._channel = channel

    def send(self, kind: str, *values: object) -> None:
        print(json.dumps([kind, *values]), file=self._channel, flush=True)

    def update(self, step: str, done: int, total: int | None) -> None:
        self.send("update", step, done, total)

    def log(self, line: str) -> None:
        self.send("log", line)

    def plot(self, epochs: list[Epoch]) -> None:
        self.send("plot", epochs)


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


def main(function: str, arguments: str) -> int:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    parent = ToParent(os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)  # libraries print to standard output too
    try:
        _use_float32()
        parent.send("result", resolve_name(function)(parent, **json.loads(arguments)))
    except StoppedError as error:
        parent.send("stopped", str(error))
        return 1
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300]
        parent.send("stopped", f"The training process failed: {type(error).__name__}: {cause}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
