"""Run the product as its users do, and time it."""

import http.client
import json
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

MANAGE = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]


@dataclass(frozen=True)
class Run:
    lines: list[dict[str, Any]]
    arrivals: list[float]
    seconds: float
    # Of the largest process.
    peak_megabytes: float


class Product:
    def __init__(self, home: Path, **settings: str) -> None:
        self._env = {**os.environ, **settings, "IDCURATE_HOME": str(home)}

    def run(self, *arguments: object, status: int = 0) -> Run:
        lines, arrivals, started = [], [], time.perf_counter()
        with self._process(*arguments) as process:
            for line in process.stdout or ():
                arrivals.append(time.perf_counter() - started)
                lines.append(json.loads(line))
            _, ended, usage = os.wait4(process.pid, 0)
        if (ended := os.waitstatus_to_exitcode(ended)) != status:
            raise RuntimeError(f"{arguments[0]} ended with {ended}")
        kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
        return Run(lines, arrivals, time.perf_counter() - started, kilobytes / 1024)

    def manage(self, *arguments: str) -> bytes:
        """What one of Django's own commands prints."""
        return subprocess.check_output([*MANAGE, *arguments], env=self._env)

    def refusal(self, *arguments: object) -> tuple[int, str]:
        """The exit status and standard error."""
        command = [*MANAGE, *map(str, arguments)]
        ended = subprocess.run(command, env=self._env, capture_output=True, text=True)
        return ended.returncode, ended.stderr

    def serving(self, *options: str) -> AbstractContextManager[dict[str, Any]]:
        return self.running("start", "--port", 0, *options)

    @contextmanager
    def running(self, *arguments: object) -> Iterator[dict[str, Any]]:
        """Gives what `start` or `worker` prints, and its `pid`. Leaving is Ctrl-C."""
        with self._process(*arguments) as process:
            try:
                yield {**json.loads(next(process.stdout or iter(()))), "pid": process.pid}
            finally:
                process.send_signal(signal.SIGINT)
        if process.returncode:
            raise RuntimeError(f"{arguments[0]} ended with {process.returncode}")

    def _process(self, *arguments: object) -> subprocess.Popen[bytes]:
        command = [*MANAGE, *map(str, arguments), "--json"]
        return subprocess.Popen(command, env=self._env, stdout=subprocess.PIPE)


class Api:
    """Calls a running product, by default as a superuser, and keeps each call's milliseconds."""

    def __init__(self, product: Product, address: str, *user: str) -> None:
        self._token = product.run("create_token", *(user or ("script", "--role", "admin"))).lines[
            0
        ]["token"]
        self._connection = http.client.HTTPConnection(urlsplit(address).netloc)
        self.times: dict[str, list[float]] = {}

    def call(self, name: str, method: str, path: str, body: bytes = b"", kind: str = "") -> bytes:
        headers = {
            "Authorization": f"Token {self._token}",
            "Content-Type": kind or "application/json",
        }
        started = time.perf_counter()
        self._connection.request(method, f"/api/v1/{path}", body, headers)
        response = self._connection.getresponse()
        data = response.read()
        self.times.setdefault(name, []).append(1000 * (time.perf_counter() - started))
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}")
        return data


def report(name: str, milliseconds: list[float]) -> float:
    """Prints the median and the 95th percentile, and returns the latter."""
    median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=20)[-1]
    print(f"  {name:24} {median:7.1f} ms, p95 {slow:.1f} ms", flush=True)
    return slow
