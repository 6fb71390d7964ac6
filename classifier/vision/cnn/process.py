"""Run Keras in a child process: TensorFlow is large, slow to load and not safe across a fork."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress

# Its kind, and then its values.
Message = list[Any]

CHILD = [sys.executable, "-P", "-m", "classifier.vision.cnn.child"]
PACKAGE_ROOT = Path(__file__).parents[3]
QUIET_SECONDS = 4
ENVIRONMENT = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
# An exported graph is for CPUs, so it is traced on one.
ON_CPU = {"CUDA_VISIBLE_DEVICES": "-1"}


def run_task(
    progress: Progress, step: str, function: str, arguments: Mapping[str, Any], **environment: str
) -> Any:
    """Call `function(progress, **arguments)`, named by its dotted path, in a new process.

    Arguments and result travel as JSON, and paths as text. `progress` hears something every few
    seconds, and if it raises, the process is killed.
    """
    position: Message = [step, 0, None]
    progress.update(*position)
    with closing(_run(function, arguments, environment)) as messages:
        for kind, *values in messages:
            if kind == "result":
                return values[0]
            if kind == "stopped":
                raise StoppedError(values[0])
            if kind == "log":
                progress.log(*values)
            elif kind == "plot":
                progress.plot(*values)
            else:
                position = values or position
                progress.update(*position)
    raise StoppedError("The training process ended before its work was done.")


def export_backbone(weights: str, folder: Path, report: Callable[[str], None]) -> None:
    """Write backbone.onnx and backbone.keras. `weights` is a model hub address or a folder."""
    if "://" not in weights:
        weights = str(Path(weights).expanduser().resolve())
        if not Path(weights).is_dir():
            raise StoppedError(f"There is no folder of pretrained weights at {weights}.")
    folder.mkdir(parents=True, exist_ok=True)
    report(f"Preparing the CNN's backbone from {weights}. This is needed only once.")
    task = "classifier.vision.cnn.whole.pretrained_backbone"
    run_task(_Waiting(report), "", task, {"weights": weights, "folder": folder}, **ON_CPU)


class _Waiting(Progress):
    def __init__(self, report: Callable[[str], None]) -> None:
        self._report, self._started = report, time.monotonic()

    def update(self, step: str, done: int, total: int | None) -> None:
        if seconds := round(time.monotonic() - self._started):
            self._report(f"Still at it after {seconds} s.")


def _run(
    function: str, arguments: Mapping[str, Any], environment: Mapping[str, str]
) -> Generator[Message, None, None]:
    """The child's messages, and "quiet" whenever it is. Closing this kills it."""
    search_path = os.pathsep.join(filter(None, [str(PACKAGE_ROOT), os.environ.get("PYTHONPATH")]))
    environment = {**environment, "PYTHONPATH": search_path}
    with (
        tempfile.TemporaryFile() as log,
        tempfile.TemporaryDirectory() as scratch,  # a killed TensorFlow leaves its files behind
        subprocess.Popen(
            [*CHILD, function, json.dumps(arguments, default=str)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, **ENVIRONMENT, **environment, "TMPDIR": scratch},
        ) as child,
    ):
        try:
            assert child.stdout
            yield from _messages(child.stdout)
            if child.wait():
                raise StoppedError(_cause_of_death(child.returncode, log))
        finally:
            child.kill()


def _messages(pipe: IO[bytes]) -> Iterator[Message]:
    while True:
        if not select.select([pipe], [], [], QUIET_SECONDS)[0]:
            yield ["quiet"]
        elif (line := pipe.readline()).endswith(b"\n"):
            yield json.loads(line)
        else:
            return


def _cause_of_death(status: int, log: IO[bytes]) -> str:
    if status == -signal.SIGKILL:
        return "The training process was killed, perhaps for lack of memory."
    log.seek(0)
    last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2][:300]
    ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The training process crashed ({ending}). {last_words}".strip()
