"""Keep an erasure apart from the jobs and commands that work on the same dataset.

They hold scans in memory and in scratch files, and could write back what was just erased.
"""

import fcntl
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import IO

from django.conf import settings

_entered: ContextVar[dict[int, IO[str]]] = ContextVar("entered")


@contextmanager
def working() -> Iterator[None]:
    """Around a job or a command. It leaves the datasets that it entered when it ends."""
    token = _entered.set({})
    try:
        yield
    finally:
        _leave()
        _entered.reset(token)


def enter(dataset_id: int) -> None:
    """Waits for an erasure that is under way. A web request is too short to need it."""
    entered = _entered.get(None)
    if entered is None or dataset_id in entered:
        return
    with ExitStack() as waiting:
        if not entered:  # or the erasure could be waiting for this very process
            waiting.enter_context(_locked(f"queue-{dataset_id}", fcntl.LOCK_EX))
        entered[dataset_id] = _locked(f"gate-{dataset_id}", fcntl.LOCK_SH)


@contextmanager
def alone_in(dataset_ids: Collection[int], while_waiting: Callable[[], object]) -> Iterator[None]:
    _leave()
    with ExitStack() as held:
        for pk in sorted(dataset_ids):
            held.enter_context(_locked(f"queue-{pk}", fcntl.LOCK_EX))
        while True:
            with suppress(BlockingIOError), ExitStack() as gates:
                for pk in dataset_ids:
                    gates.enter_context(_locked(f"gate-{pk}", fcntl.LOCK_EX | fcntl.LOCK_NB))
                held.push(gates.pop_all())
                break
            while_waiting()
            time.sleep(0.2)
        yield


def _leave() -> None:
    entered = _entered.get({})
    while entered:
        entered.popitem()[1].close()


def _locked(name: str, how: int) -> IO[str]:
    """Until it is closed, also by the children that were forked meanwhile."""
    with ExitStack() as opened:
        file = opened.enter_context((settings.SCRATCH / f"{name}.lock").open("w"))
        fcntl.flock(file, how)
        opened.pop_all()
    return file
