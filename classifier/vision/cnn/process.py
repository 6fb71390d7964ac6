"""Run Keras in a child process: TensorFlow is large, slow to load and not safe across a fork."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from classifier.vision.cnn.examples import SCAN_BUDGET, Examples
from idcurate.core.errors import StoppedError

Message = dict[str, Any]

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


def export_backbone(weights: str, folder: Path, report: Callable[[str], None]) -> None:
    """Write backbone.onnx and backbone.keras. `weights` is a model hub address or a folder."""
    if "://" not in weights:
        weights = str(Path(weights).expanduser().resolve())
        if not Path(weights).is_dir():
            raise StoppedError(f"There is no folder of pretrained weights at {weights}.")
    folder.mkdir(parents=True, exist_ok=True)
    report("Preparing the CNN's backbone. This is needed only once.")
    started = time.monotonic()
    arguments = {"weights": weights, "folder": str(folder)}
    # The exported graph is for CPUs, so it is traced on one.
    with closing(_run("export", arguments, CUDA_VISIBLE_DEVICES="-1")) as messages:
        for message in messages:
            report(message.get("report", f"Still at it after {time.monotonic() - started:.0f} s."))


def fit(
    training: Examples,
    validation: Examples,
    class_count: int,
    folder: Path,
    seed: int,
    report: Callable[[str], None],
    progress: Callable[[int, int], None],
) -> None:
    """Read backbone.keras from the folder, and write model.keras and head.npz beside it.

    `report` or `progress` is called every few seconds. If either raises, the child is killed.
    """
    if not len(training):
        raise StoppedError("There is nothing to train on: no reference and no checked scan.")
    done, total = 0, 1
    progress(done, total)
    # Embeddings derive from scans, so they stay in the caller's folder, and not for long.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        files = {name: Path(scratch, f"{name}.npz") for name in ("training", "validation")}
        training.thinned(seed).save(files["training"])
        validation.thinned(seed, SCAN_BUDGET // 4).save(files["validation"])
        arguments = {**files, "class_count": int(class_count), "folder": folder, "seed": int(seed)}
        with closing(_run("fit", arguments)) as messages:
            for message in messages:
                if "report" in message:
                    report(message["report"])
                else:
                    done, total = message.get("progress", (done, total))
                    progress(done, total)
    progress(total, total)


def _run(task: str, arguments: Message, **environment: str) -> Generator[Message, None, None]:
    """The child's messages, and an empty one whenever it is quiet. Closing this kills it."""
    search_path = os.pathsep.join(filter(None, [str(PACKAGE_ROOT), os.environ.get("PYTHONPATH")]))
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [*CHILD, task, json.dumps(arguments, default=str)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, **ENVIRONMENT, **environment, "PYTHONPATH": search_path},
        ) as child,
    ):
        try:
            assert child.stdout
            for message in _messages(child.stdout):
                if "stopped" in message:
                    raise StoppedError(message["stopped"])
                yield message
            if child.wait():
                raise StoppedError(_cause_of_death(child.returncode, log))
        finally:
            child.kill()


def _messages(pipe: IO[bytes]) -> Iterator[Message]:
    while True:
        if not select.select([pipe], [], [], QUIET_SECONDS)[0]:
            yield {}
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
