"""Spread CPU-bound work over all cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
BYTES_AHEAD = 256 * 2**20
_work: Callable[[Any], Any]
_in_background = False


def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    size_of: Callable[[Item], int] = lambda item: 0,
) -> Iterator[Result]:
    """Like `map`, in order, reading only a few items ahead so that memory stays flat.

    Children are forked, so `work` may be a closure over a loaded index. Items and results are
    pickled. `work` must not touch the database.
    """
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2 or CORES == 1:
        yield from map(work, chain(first, items))
        return
    forking = multiprocessing.get_context("fork")
    pending: deque[tuple[Future[Result], int]] = deque()
    with threadpool_limits(1), ProcessPoolExecutor(CORES, forking, _adopt, (work,)) as pool:
        for item in chain(first, items):
            pending.append((pool.submit(_call, item), size_of(item)))
            while len(pending) >= 8 * CORES or sum(size for _, size in pending) > BYTES_AHEAD:
                yield pending.popleft()[0].result()
        while pending:
            yield pending.popleft()[0].result()


def use_idle_time_only() -> None:
    """From now on in this process, so that people who are labelling come first."""
    global _in_background
    _in_background = True


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    items = iter(items)
    while group := list(islice(items, size)):
        yield group


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for everyone
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if _in_background and hasattr(os, "SCHED_IDLE"):
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    gc.freeze()  # collecting would copy the parent's pages, and could close its connections
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A child of a killed parent would wait for work for ever, holding the parent's locks."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _work(item)
