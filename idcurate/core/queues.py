"""django-q's queues. They carry only the ids of jobs, so losing their contents loses no work."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from queue import Queue
from typing import Any

from django.conf import settings
from django_q.brokers import get_broker
from django_q.pusher import pusher
from django_q.tasks import async_task

from idcurate.core.errors import OutageError

INTAKE, MAIN, TRAINING = "intake", "main", "training"
# How many jobs a host runs at once from each. Every job spreads itself over all its cores.
WORKERS = {INTAKE: 2, MAIN: 3, TRAINING: 1}

Task = dict[str, Any]


def send(queue: str, function: str, job_id: int) -> None:
    try:
        with _broker(queue) as broker:
            async_task(function, job_id, broker=broker)
    except OutageError as error:
        logging.getLogger(__name__).warning("%s Job %s will be sent again.", error, job_id)


def length(queue: str) -> int:
    with _broker(queue) as broker:
        return int(broker.queue_size())


def receive(queue: str) -> Task | None:
    if not length(queue):  # taking from an empty queue waits
        return None
    received, once = Queue[Task](), threading.Event()
    once.set()
    with _broker(queue) as broker:
        pusher(received, once, broker)
        task = None if received.empty() else received.get()
        if task and task["ack_id"]:
            broker.acknowledge(task["ack_id"])
    return task


_broker_of = cache(lambda queue: get_broker(f"idcurate-{queue}"))


@contextmanager
def _broker(queue: str) -> Iterator[Any]:
    failures: tuple[type[Exception], ...] = ()
    if settings.Q_CLUSTER.get("redis"):
        from redis import RedisError  # slow to import

        failures = (RedisError,)
    try:
        yield _broker_of(queue)
    except failures as error:
        raise OutageError(f"Redis failed: {error}") from error
