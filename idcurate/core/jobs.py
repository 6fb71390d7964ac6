"""Run registered work in the background. Every job must be safe to run twice."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.tasks import async_task

from idcurate.core import gates, parallel
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Job, User
from idcurate.core.progress import Epoch, Progress

HEARTBEAT = timedelta(seconds=5)
PRESUMED_DEAD = timedelta(seconds=45)
MAX_ATTEMPTS = 3
UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)

logger = logging.getLogger(__name__)
_kinds: dict[str, str] = {}
_uninterruptible: set[str] = set()


class CancelledError(Exception):
    """The job is no longer this worker's to run."""


def register(kind: str, function: str, *, interruptible: bool = True) -> None:
    """Name a function of (progress, **arguments) by its dotted path, so start-up imports none.

    One with the argument `dataset_id` does not run during an erasure in that dataset.
    """
    _kinds[kind] = function
    if not interruptible:
        _uninterruptible.add(kind)


def run_now(kind: str, progress: Progress, **arguments: Any) -> Mapping[str, Any]:
    function: Callable[..., Mapping[str, Any]] = import_string(_kinds[kind])
    return function(progress, **arguments)


def start(kind: str, title: str, user: User | None = None, **arguments: Any) -> Job:
    """Queue a job, unless the very same one is still waiting."""
    with transaction.atomic():
        wanted = {"kind": kind, "arguments": arguments, "started_by": user}
        job = Job.objects.filter(state=Job.State.QUEUED, **wanted).first()
        job = job or Job.objects.create(title=title, **wanted)
        transaction.on_commit(lambda: _dispatch(job.pk))
    return job


def cancel(jobs: QuerySet[Job]) -> None:
    jobs.filter(state__in=UNFINISHED).update(state=Job.State.CANCELLED, finished=timezone.now())


def interrupt(jobs: QuerySet[Job]) -> None:
    """Have running ones start again in a fresh worker, which does not count as an attempt."""
    running = jobs.filter(state=Job.State.RUNNING).exclude(kind__in=_uninterruptible)
    running.update(state=Job.State.QUEUED, interruptions=F("interruptions") + 1)


def are_idle() -> bool:
    return not Job.objects.filter(state__in=UNFINISHED).exists()


def started_within(kind: str, period: timedelta) -> bool:
    return Job.objects.filter(kind=kind, created__gt=timezone.now() - period).exists()


def visible_to(user: User) -> QuerySet[Job]:
    return Job.objects.all() if user.is_superuser else Job.objects.filter(started_by=user)


def execute(job_id: int) -> None:
    """The only task that django-q runs. A second delivery finds the job claimed."""
    with gates.working():
        for [arguments] in Job.objects.filter(pk=job_id, state=Job.State.QUEUED).values_list(
            "arguments"
        ):
            if "dataset_id" in arguments:
                gates.enter(arguments["dataset_id"])
        job = _claim(job_id)
        if job is None:
            return
        _run(job)
    for twin in Job.objects.filter(state=Job.State.QUEUED, kind=job.kind, arguments=job.arguments):
        _dispatch(twin.pk)


def _run(job: Job) -> None:
    parallel.use_idle_time_only()
    progress = _RowProgress(job)
    outcome: dict[str, Any]
    try:
        with _beating(progress.row):
            result = run_now(job.kind, progress, **job.arguments)
        outcome = {"state": Job.State.DONE, "result": result}
    except CancelledError:
        outcome = {}
    except (StoppedError, UsageError) as error:
        outcome = {"state": Job.State.FAILED, "error": str(error)}
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        outcome = {"state": Job.State.FAILED, "error": f"{cause}. The server's log has details."}
    progress.row.update(finished=timezone.now(), **progress.position, **outcome)


def recover() -> None:
    """Queue again what a killed worker or a lost message left behind."""
    now = timezone.now()
    silent = Job.objects.filter(heartbeat__lt=now - PRESUMED_DEAD)
    silent.filter(state=Job.State.RUNNING, attempts__gte=MAX_ATTEMPTS + F("interruptions")).update(
        state=Job.State.FAILED, finished=now, error=f"Its worker died {MAX_ATTEMPTS} times."
    )
    left = silent.filter(state__in=UNFINISHED)
    for job_id in list(left.values_list("pk", flat=True)):
        if left.filter(pk=job_id).update(state=Job.State.QUEUED, heartbeat=now):
            _dispatch(job_id)


def requeue_running() -> None:
    """After the workers were stopped on purpose, which does not count as an attempt."""
    Job.objects.filter(state=Job.State.RUNNING).update(interruptions=F("interruptions") + 1)
    Job.objects.filter(state__in=UNFINISHED).update(
        state=Job.State.QUEUED, heartbeat=timezone.now() - PRESUMED_DEAD
    )


def _dispatch(job_id: int) -> None:
    async_task("idcurate.core.jobs.execute", job_id)


def _claim(job_id: int) -> Job | None:
    running_twin = Job.objects.filter(
        state=Job.State.RUNNING, kind=OuterRef("kind"), arguments=OuterRef("arguments")
    )
    claimed = Job.objects.filter(~Exists(running_twin), pk=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING, attempts=F("attempts") + 1, heartbeat=timezone.now()
    )
    return Job.objects.get(pk=job_id) if claimed else None


@contextmanager
def _beating(row: QuerySet[Job]) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        while not over.wait(HEARTBEAT.total_seconds()):
            with suppress(OperationalError):  # one busy moment must not silence it for good
                row.update(heartbeat=timezone.now())
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


class _RowProgress(Progress):
    def __init__(self, job: Job) -> None:
        # Empty once the job is cancelled or another worker has taken it over.
        self.row = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)
        self.job = job.pk
        self.position: dict[str, Any] = {}
        self._written = 0.0

    def update(self, step: str, done: int, total: int | None) -> None:
        new_step = step != self.position.get("step")
        self.position = {"step": step, "done": done, "total": total}
        if new_step or time.monotonic() - self._written > 0.3:
            self._write(**self.position)

    def log(self, line: str) -> None:
        self._write(log=Concat("log", Value(f"{timezone.now():%H:%M:%S}  {line}\n")))

    def plot(self, epochs: list[Epoch]) -> None:
        self._write(curves=epochs)

    def _write(self, **fields: Any) -> None:
        self._written = time.monotonic()
        if not self.row.update(**fields):
            raise CancelledError
