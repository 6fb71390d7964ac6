"""Run registered work in the background. Every job must be safe to run twice."""

import logging
import os
import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Value
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.module_loading import import_string

from idcurate.core import files, gates, hosts, locks, parallel, queues
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Job, User
from idcurate.core.outages import OUTAGES, cause_of
from idcurate.core.progress import Epoch, Progress

MAX_ATTEMPTS = 5
PAUSE = timedelta(seconds=3)
UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)
WORKER_DIED = "Its worker died, or lost the database."

logger = logging.getLogger(__name__)


class _Kind(NamedTuple):
    function: str
    queue: str
    interruptible: bool


_kinds: dict[str, _Kind] = {}


class CancelledError(Exception):
    """The job is no longer this worker's to run."""


def register(
    kind: str, function: str, *, queue: str = queues.MAIN, interruptible: bool = True
) -> None:
    """Name a function of (progress, **arguments) by its dotted path, so start-up imports none.

    One with the argument `dataset_id` does not run during an erasure in that dataset.
    """
    _kinds[kind] = _Kind(function, queue, interruptible)


def queue_of(kind: str) -> str:
    return _kinds[kind].queue if kind in _kinds else queues.MAIN


def in_queue(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[kind for kind in _kinds if queue_of(kind) == queue])


def run_now(kind: str, progress: Progress, **arguments: Any) -> Mapping[str, Any]:
    function: Callable[..., Mapping[str, Any]] = import_string(_kinds[kind].function)
    return function(progress, **arguments)


def start(kind: str, title: str, user: User | None = None, **arguments: Any) -> Job:
    """Queue a job, unless the very same one is still waiting."""
    with transaction.atomic():
        wanted = {"kind": kind, "arguments": arguments, "started_by": user}
        job = Job.objects.filter(state=Job.State.QUEUED, **wanted).first()
        job = job or Job.objects.create(title=title, due=timezone.now() + PAUSE, **wanted)
        transaction.on_commit(lambda: _dispatch(job))
    return job


def cancel(jobs: QuerySet[Job]) -> None:
    jobs.filter(state__in=UNFINISHED).update(**_ended(Job.State.CANCELLED))


def fail(jobs: QuerySet[Job], cause: str) -> None:
    jobs.filter(state__in=UNFINISHED).update(**_ended(Job.State.FAILED, error=cause))


def retry(jobs: QuerySet[Job]) -> int:
    """Those that failed or were cancelled go on from where they stopped. Returns how many."""
    ended = jobs.filter(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    fresh = {"error": "", "finished": None, "interruptions": F("attempts"), "is_news": False}
    again = list(ended.order_by("pk"))
    ended.update(state=Job.State.QUEUED, due=timezone.now() + PAUSE, **fresh)
    for job in again:
        transaction.on_commit(partial(_dispatch, job))
    return len(again)


def interrupt(jobs: QuerySet[Job]) -> None:
    """Have running ones start again in a fresh worker, which does not count as an attempt."""
    _hand_back(jobs.exclude(kind__in=[name for name in _kinds if not _kinds[name].interruptible]))


def hand_back(group: int) -> None:
    """When this process group of workers is stopped on purpose."""
    _hand_back(Job.objects.filter(host=hosts.own_name(), group=group))


def are_idle() -> bool:
    return not Job.objects.filter(state__in=UNFINISHED).exists()


def started_within(kind: str, period: timedelta) -> bool:
    return Job.objects.filter(kind=kind, created__gt=timezone.now() - period).exists()


def visible_to(user: User) -> QuerySet[Job]:
    return Job.objects.all() if user.is_superuser else Job.objects.filter(started_by=user)


def execute(job_id: int) -> None:
    """The only task that django-q runs. A second delivery finds the job taken."""
    with gates.working() as held:
        if not held.take(_lock_of(job_id), wait=False):
            return
        waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        for [arguments] in waiting.values_list("arguments"):
            if "dataset_id" in arguments:
                gates.enter(arguments["dataset_id"])
        job = _claim(job_id)
        if job is None:
            return
        _run(job)
    twins = Job.objects.filter(state=Job.State.QUEUED, kind=job.kind, arguments=job.arguments)
    for twin in twins.filter(error=""):
        _dispatch(twin)


def recover() -> None:
    """Queue again what a killed worker or a lost message left behind.

    A worker holds its job's lock, so a running job whose lock is free has none.
    """
    with locks.holder() as held:

        def is_unattended(job: Job) -> bool:
            if is_free := held.take(_lock_of(job.pk), wait=False):
                held.drop(_lock_of(job.pk))
            return is_free

        for job in filter(is_unattended, Job.objects.filter(state=Job.State.RUNNING)):
            _try_again_later(job, WORKER_DIED)
        for queue in queues.WORKERS:
            due = _free_to_run().filter(pk__in=in_queue(queue), due__lte=timezone.now())
            # Behind other messages, its own may simply be waiting.
            if due.exists() and queues.length(queue) == 0:
                files.require_store()
                for job in filter(is_unattended, due.order_by("pk")):
                    due.filter(pk=job.pk).update(due=timezone.now() + PAUSE)
                    _dispatch(job)


def _run(job: Job) -> None:
    parallel.use_idle_time_only()
    progress, started = _RowProgress(job), time.monotonic()
    outcome: dict[str, Any]
    logger.info("Job started", extra={"job": job.pk, "kind": job.kind, "attempt": job.attempts})
    try:
        result = run_now(job.kind, progress, **job.arguments)
        outcome = _ended(Job.State.DONE, result=result)
    except CancelledError:
        return
    except (StoppedError, UsageError) as error:
        outcome = _ended(Job.State.FAILED, error=str(error))
    except OUTAGES as error:
        logger.warning("Job %s was cut off. %s", job.pk, cause_of(error), extra={"job": job.pk})
        if not connection.in_atomic_block:
            connection.close()
        _try_again_later(job, cause_of(error))
        return
    except ObjectDoesNotExist:
        logger.exception("Job %s failed", job.pk, extra={"job": job.pk})
        outcome = _ended(Job.State.FAILED, error="What it was to work on has been deleted.")
    except Exception as error:
        logger.exception("Job %s failed", job.pk, extra={"job": job.pk})
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        outcome = _ended(Job.State.FAILED, error=f"{cause}. The server's log has details.")
    progress.row.update(**progress.position, **outcome)
    about = {"job": job.pk, "kind": job.kind, "seconds": round(time.monotonic() - started, 2)}
    logger.info("Job ended", extra={**about, "state": outcome["state"]})


def _ended(state: Job.State, **more: object) -> dict[str, object]:
    return {"state": state, "finished": timezone.now(), "is_news": True, **more}


def _hand_back(jobs: QuerySet[Job]) -> None:
    running = jobs.filter(state=Job.State.RUNNING)
    running.update(state=Job.State.QUEUED, interruptions=F("interruptions") + 1)


def _try_again_later(job: Job, cause: str) -> None:
    if (tries := job.attempts - job.interruptions) >= MAX_ATTEMPTS:
        fail(_attempt(job), f"{cause} That was try {tries}.")
    else:
        due = timezone.now() + PAUSE * (tries - 1) ** 2
        _attempt(job).update(state=Job.State.QUEUED, due=due, error=f"{cause} It will try again.")


def _attempt(job: Job) -> QuerySet[Job]:
    """Empty once the job is cancelled or another worker has taken it over."""
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)


def _lock_of(job_id: int) -> str:
    return f"job-{job_id}"


def _dispatch(job: Job) -> None:
    queues.send(queue_of(job.kind), "idcurate.core.jobs.execute", job.pk)


def _free_to_run() -> QuerySet[Job]:
    running_twin = Job.objects.filter(
        state=Job.State.RUNNING, kind=OuterRef("kind"), arguments=OuterRef("arguments")
    )
    return Job.objects.filter(~Exists(running_twin), state=Job.State.QUEUED)


@transaction.atomic
def _claim(job_id: int) -> Job | None:
    taken: dict[str, object] = {"attempts": F("attempts") + 1, "error": ""}
    taken |= {"host": hosts.own_name(), "group": os.getpgrp()}
    claimed = _free_to_run().filter(pk=job_id).update(state=Job.State.RUNNING, **taken)
    return Job.objects.get(pk=job_id) if claimed else None


class _RowProgress(Progress):
    def __init__(self, job: Job) -> None:
        self.row = _attempt(job)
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
