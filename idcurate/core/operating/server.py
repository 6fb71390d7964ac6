"""Keep the web server and the workers running together, and stop them together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from django.conf import settings
from django.db import connection

from idcurate.core import batches, files, hooks, hosts, jobs, locks, uploads
from idcurate.core.database import analyze_grown_tables
from idcurate.core.errors import StoppedError
from idcurate.core.operating import health, webhooks
from idcurate.core.outages import OUTAGES, cause_of, is_outage
from idcurate.core.parallel import CORES

GRACE_SECONDS, FALSE_STARTS = 3, 5
RESTART_SECONDS, WATCH_SECONDS, RECOVER_SECONDS, HOUSEKEEPING_SECONDS = 2, 1, 3, 20
# Kills a process group when its input closes, as it does even if this process is killed.
REAPER = """
import contextlib, os, signal, sys
sys.stdin.read()
with contextlib.suppress(ProcessLookupError):
    os.killpg(int(sys.argv[1]), signal.SIGKILL)
"""

logger = logging.getLogger(__name__)


class _Child:
    """A process group, so that stopping reaches pools and the training process too."""

    def __init__(self, *command: str, descriptors: Sequence[int] = (), **environment: str) -> None:
        self._command, self._descriptors = command, descriptors
        self._environment = {**os.environ, **environment, "IDCURATE_HOME": str(settings.HOME)}
        self._false_starts = 0
        self._start()

    def revive(self) -> None:
        age, name = time.monotonic() - self._started, " ".join(self._command[:2])
        if self.process.poll() is None or age < RESTART_SECONDS:
            return
        # No process can start during an outage, and one that was killed is not at fault.
        is_its_own_fault = self.process.returncode > 0 and not any(health.faults().values())
        self._false_starts = self._false_starts + 1 if is_its_own_fault and age < 30 else 0
        if self._false_starts >= FALSE_STARTS:
            raise StoppedError(f"{name} cannot start; see the messages above.")
        logger.warning("%s has stopped, and is started again.", name)
        self.kill()
        self._start()

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(GRACE_SECONDS)
        self.kill()

    def kill(self) -> None:
        if self._reaper.returncode is None:
            self._reaper.communicate()
        self.process.wait()

    def _start(self) -> None:
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", *self._command],
            cwd=settings.PACKAGE.parent,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=self._descriptors,
            process_group=0,
        )
        reaping = [sys.executable, "-S", "-c", REAPER, str(self.process.pid)]
        self._reaper = subprocess.Popen(reaping, stdin=subprocess.PIPE, process_group=0)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise StoppedError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from error


@contextmanager
def running(listener: socket.socket | None, queues: Sequence[str]) -> Iterator[Callable[[], None]]:
    """Gives the function that keeps them running until Ctrl-C."""
    webhooks.require_usable_settings()
    for fault in filter(None, health.faults().values()):
        logger.warning(fault)
    stop, children = threading.Event(), list[_Child]()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())

    def supervise() -> None:
        while not stop.wait(0.2):
            for child in children:
                child.revive()

    with ExitStack() as stack:
        stack.callback(_quietly, hosts.sign_out)
        if queues:
            children.append(workers := _Child("idcurate", "take_jobs", *queues))
            stack.callback(_stop_workers, workers)
        if listener:
            # Counts alone, so they may lie outside the data folder, whose disk may fill up.
            metrics = stack.enter_context(tempfile.TemporaryDirectory(prefix="idcurate-metrics-"))
            children.append(web := _web_server(listener, metrics))
            stack.callback(web.stop)
            _repeat(_renewing(web), WATCH_SECONDS, stop)
        stack.callback(stop.set)
        _repeat(jobs.recover, RECOVER_SECONDS, stop)
        _repeat(lambda: hosts.sign_in(queues), HOUSEKEEPING_SECONDS, stop)
        _repeat(_keep_house, HOUSEKEEPING_SECONDS, stop)
        if settings.WEBHOOK_URL:
            _repeat(webhooks.Announcer().announce, WATCH_SECONDS, stop)
        yield supervise


def _web_server(listener: socket.socket, metrics: str) -> _Child:
    return _Child(
        *("gunicorn", "idcurate.wsgi", f"--bind=fd://{listener.fileno()}"),
        *(f"--workers={min(CORES, 8)}", "--threads=6", "--log-level=warning"),
        *("--preload", "--graceful-timeout=3600", "--no-control-socket"),
        # A kept connection ties its user to one worker, however busy that is.
        "--keep-alive=0",
        descriptors=[listener.fileno()],
        PROMETHEUS_MULTIPROC_DIR=metrics,
    )


def _renewing(web: _Child) -> Callable[[], None]:
    known = hosts.renewals()

    def renew() -> None:
        nonlocal known
        if known != (known := hosts.renewals()):
            web.process.send_signal(signal.SIGHUP)

    return renew


def _repeat(chore: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    """In a thread, so that a server that hangs holds up no other chore."""

    def repeat() -> None:
        went_well = True
        while not stop.is_set():
            went_well = _quietly(chore, tell=went_well)
            stop.wait(seconds)

    threading.Thread(target=repeat, daemon=True).start()


def _quietly(chore: Callable[[], None], tell: bool = True) -> bool:
    """A full disk or a lost database must not stop the server."""
    try:
        chore()
    except Exception as error:
        if tell and is_outage(error):
            logger.warning("A chore has to wait. %s", cause_of(error))
        elif tell:
            logger.exception("A chore failed, and will be tried again")
        with suppress(*OUTAGES):
            connection.close()
        return False
    return True


def _keep_house() -> None:
    files.discard_leftovers()
    with locks.if_free("housekeeping") as is_ours:
        if is_ours:
            chores = [uploads.discard_old, batches.discard_abandoned, analyze_grown_tables]
            for chore in [*chores, *hooks.housekeeping]:
                chore()


def _stop_workers(workers: _Child) -> None:
    """Jobs are safe to kill. Handed back first, they are not taken for those of a dead worker."""
    _quietly(lambda: jobs.hand_back(workers.process.pid))
    workers.kill()
    _quietly(lambda: jobs.hand_back(workers.process.pid))
