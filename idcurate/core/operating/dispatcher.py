"""Take django-q's tasks while this host has room, and run each in a process of its own.

It stands in for django-q's cluster, which takes tasks that a busy host cannot start, and hangs for
good when a waiting worker is killed, since that one holds the lock of their shared queue.
"""

import logging
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing import Value
from multiprocessing.process import BaseProcess
from queue import Queue
from typing import Any

from django.db import connection
from django_q.worker import worker

from idcurate.core import batches, hazards, parallel, queues
from idcurate.core.outages import OUTAGES, cause_of

POLL_SECONDS, HELP_SECONDS, AFTER_A_FAULT_SECONDS = 0.1, 0.5, 2

logger = logging.getLogger("idcurate.workers")


def dispatch(names: Sequence[str]) -> None:
    running: dict[str, list[BaseProcess]] = {name: [] for name in names}
    helper: BaseProcess | None = None
    next_look, last_fault = 0.0, ""
    while True:
        try:
            if queues.MAIN in names and time.monotonic() > next_look:
                next_look = time.monotonic() + HELP_SECONDS
                if helper and helper.exitcode:
                    helper, next_look = None, time.monotonic() + AFTER_A_FAULT_SECONDS
                elif not (helper and helper.is_alive()) and (job := batches.wanting_help()):
                    helper = _forked(_help, job)
            for name in names:
                running[name] = [each for each in running[name] if each.is_alive()]
                if len(running[name]) < queues.WORKERS[name] and (task := queues.receive(name)):
                    running[name].append(_forked(_run, task))
            last_fault = ""
            time.sleep(POLL_SECONDS)
        except OUTAGES as error:
            if not last_fault:
                logger.warning("No jobs can be taken. %s", last_fault := cause_of(error))
            connection.close()
            time.sleep(AFTER_A_FAULT_SECONDS)


def _forked(work: Callable[[Any], None], argument: object) -> BaseProcess:
    """A fresh process for each job hands the memory of index and model back."""
    connection.close()
    process = parallel.FORK.Process(target=work, args=(argument,))
    process.start()
    return process


def _run(task: dict[str, Any]) -> None:
    tasks, results = Queue[Any](), Queue[Any]()
    tasks.put(task)
    tasks.put("STOP")
    worker(tasks, results, Value("f", -1))
    if not task["success"]:
        logger.error("A job's end could not be recorded. %s", task["result"])


def _help(job_id: int) -> None:
    parallel.use_idle_time_only()
    hazards.when_a_scan_is_set_aside.clear()  # the job's own host gives a second opinion
    try:
        batches.help_with(job_id)
    except Exception:
        logger.exception("Batches of job %s are left to its own host", job_id)
        sys.exit(1)
