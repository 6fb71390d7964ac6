"""Run the product as its users do, and time it."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]


@dataclass(frozen=True)
class Run:
    lines: list[dict[str, Any]]
    arrivals: list[float]
    seconds: float
    # Of the largest process.
    peak_megabytes: float


class Product:
    def __init__(self, home: Path) -> None:
        self._env = {**os.environ, "IDCURATE_HOME": str(home)}

    def run(self, *arguments: object) -> Run:
        lines, arrivals, started = [], [], time.perf_counter()
        with self._process(*arguments) as process:
            for line in process.stdout or ():
                arrivals.append(time.perf_counter() - started)
                lines.append(json.loads(line))
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{arguments[0]} ended with {os.waitstatus_to_exitcode(status)}")
        kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
        return Run(lines, arrivals, time.perf_counter() - started, kilobytes / 1024)

    @contextmanager
    def serving(self, *options: str) -> Iterator[dict[str, Any]]:
        """Gives what `start` prints, and its `pid`. Leaving is Ctrl-C."""
        with self._process("start", "--port", 0, *options) as process:
            try:
                yield {**json.loads(next(process.stdout or iter(()))), "pid": process.pid}
            finally:
                process.send_signal(signal.SIGINT)
        if process.returncode:
            raise RuntimeError(f"start ended with {process.returncode}")

    def _process(self, *arguments: object) -> subprocess.Popen[bytes]:
        command = [*MANAGE, *map(str, arguments), "--json"]
        return subprocess.Popen(command, env=self._env, stdout=subprocess.PIPE)
