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

from django.conf import settings
from django.db import DatabaseError

from idcurate.core import files, jobs, uploads
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import CORES

GRACE_SECONDS = 3
HOUSEKEEPING_SECONDS = 10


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
        *(f"--workers={min(CORES, 8)}", "--threads=4", "--log-level=warning"),
        *("--graceful-timeout=2", "--no-control-socket"),
    ]
    # A process group each, so that stopping reaches pools and the training process too.
    children = [
        subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=settings.PACKAGE.parent,
            env={**os.environ, "IDCURATE_HOME": str(settings.HOME)},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=descriptors,
            start_new_session=True,
        )
        for command, descriptors in [(web, [listener.fileno()]), (["idcurate", "qcluster"], [])]
    ]
    try:
        yield children
    finally:
        _stop(children)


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
        if time.monotonic() > due:
            _keep_house()
            due = time.monotonic() + HOUSEKEEPING_SECONDS


def _keep_house() -> None:
    try:
        jobs.recover()
        uploads.discard_old()
        files.discard_scratch_of_the_dead()
    except (DatabaseError, OSError):  # a full disk or a busy database must not stop the server
        logging.getLogger(__name__).exception("Housekeeping failed, and will be tried again")


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    web, _workers = children
    web.terminate()
    with suppress(subprocess.TimeoutExpired):
        web.wait(GRACE_SECONDS)
    # django-q would wait for running jobs. They are safe to kill, and resume at the next start.
    for child in children:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
    jobs.requeue_running()
