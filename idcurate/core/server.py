"""Keep the web server and the workers running together, and stop them together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError

from idcurate.core import files, hooks, jobs, uploads
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import CORES
from idcurate.core.sqlite import planner

GRACE_SECONDS = 3
HOUSEKEEPING_SECONDS = 20
# Kills the given process groups when its input closes, as it does even if this process is killed.
REAPER = """
import contextlib, os, signal, sys
sys.stdin.read()
for group in sys.argv[1:]:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(int(group), signal.SIGKILL)
"""


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise StoppedError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error


@contextmanager
def serving(listener: socket.socket) -> Iterator[list[subprocess.Popen[bytes]]]:
    web = [
        *("gunicorn", "idcurate.wsgi", f"--bind=fd://{listener.fileno()}"),
        *(f"--workers={min(CORES, 8)}", "--threads=6", "--log-level=warning"),
        *("--preload", "--graceful-timeout=3600", "--no-control-socket"),
        # A kept connection ties its user to one worker, however busy that is.
        "--keep-alive=0",
    ]
    _renewal().unlink(missing_ok=True)
    # A process group each, so that stopping reaches pools and the training process too.
    children = [
        subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=settings.PACKAGE.parent,
            env={**os.environ, "IDCURATE_HOME": str(settings.HOME)},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=descriptors,
            process_group=0,
        )
        for command, descriptors in [(web, [listener.fileno()]), (["idcurate", "qcluster"], [])]
    ]
    groups = [str(child.pid) for child in children]
    reaper = subprocess.Popen(
        [sys.executable, "-c", REAPER, *groups], stdin=subprocess.PIPE, process_group=0
    )
    try:
        yield children
    finally:
        _stop(children, reaper)


def stop_requested() -> threading.Event:
    requested = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: requested.set())
    return requested


def supervise(children: list[subprocess.Popen[bytes]], stop: threading.Event) -> None:
    due = 0.0
    while not stop.wait(0.2):
        if any(child.poll() is not None for child in children):
            raise StoppedError("The web server or the workers stopped; see the messages above.")
        with suppress(FileNotFoundError):
            _renewal().unlink()
            children[0].send_signal(signal.SIGHUP)
        if time.monotonic() > due:
            _keep_house()
            due = time.monotonic() + HOUSEKEEPING_SECONDS


def renew_web_workers() -> None:
    """Have a running server replace them once their requests are answered, caches and all."""
    _renewal().touch()


def _renewal() -> Path:
    return settings.SCRATCH / "renew-web-workers"


def _keep_house() -> None:
    try:
        jobs.recover()
        uploads.discard_old()
        files.discard_scratch_of_the_dead()
        planner.analyze_grown_tables()
        for chore in hooks.housekeeping:
            chore()
    except (DatabaseError, OSError):  # a full disk or a busy database must not stop the server
        logging.getLogger(__name__).exception("Housekeeping failed, and will be tried again")


def _stop(children: list[subprocess.Popen[bytes]], reaper: subprocess.Popen[bytes]) -> None:
    web, _workers = children
    web.terminate()
    with suppress(subprocess.TimeoutExpired):
        web.wait(GRACE_SECONDS)
    # django-q would wait for running jobs. They are safe to kill, and resume at the next start.
    reaper.communicate()
    for child in children:
        child.wait()
    jobs.requeue_running()
