"""Keep an erasure apart from the jobs and commands that work on the same dataset.

They hold scans in memory and in scratch files, and could write back what was just erased.
Each shares the dataset's `gate` lock, which an erasure takes alone. While it waits for that, it
holds the `queue` lock, so that no further work enters.
"""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from idcurate.core import locks

_working: ContextVar[tuple[locks.Locks, set[int]]] = ContextVar("working")


@contextmanager
def working() -> Iterator[locks.Locks]:
    """Around a job or a command. It leaves the datasets that it entered when it ends."""
    with locks.holder() as held:
        token = _working.set((held, set()))
        try:
            yield held
        finally:
            _working.reset(token)


def enter(dataset_id: int) -> None:
    """Waits for an erasure that is under way. A web request is too short to need it."""
    if (work := _working.get(None)) is None:
        return
    held, entered = work
    with ExitStack() as waiting:
        if not entered:  # or the erasure could be waiting for this very process
            held.take(f"queue-{dataset_id}")
            waiting.callback(held.drop, f"queue-{dataset_id}")
        held.take(f"gate-{dataset_id}", shared=True)
        entered.add(dataset_id)


@contextmanager
def alone_in(dataset_ids: Collection[int], while_waiting: Callable[[], object]) -> Iterator[None]:
    _leave()
    gates = [f"gate-{pk}" for pk in dataset_ids]
    with locks.holder() as held:
        for pk in sorted(dataset_ids):
            held.take(f"queue-{pk}")
        while len(taken := [gate for gate in gates if held.take(gate, wait=False)]) < len(gates):
            for gate in taken:
                held.drop(gate)
            while_waiting()
            time.sleep(0.2)
        yield


def _leave() -> None:
    if work := _working.get(None):
        held, entered = work
        while entered:
            held.drop(f"gate-{entered.pop()}")
