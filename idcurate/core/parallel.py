"""Spread CPU-bound work over all cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import chain, islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from threadpoolctl import threadpool_limits

from idcurate.core import hazards
from idcurate.core.errors import StoppedError

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PROCESSES = int(os.environ.get("IDCURATE_PROCESSES") or CORES)
BYTES_AHEAD = 256 * 2**20
TRIES = 3
FORK = multiprocessing.get_context("fork")
_work: Callable[[Any], Any]
_in_background = False


def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    size_of: Callable[[Item], int] = lambda item: 0,
) -> Iterator[Result]:
    """Like `map`, in order, reading only a few items ahead so that memory stays flat.

    Children are forked, so `work` may be a closure over a loaded index. Items and results are
    pickled. `work` must not touch the database, and is repeated if a child dies.
    """
    items = iter(items)
    first = list(islice(items, 2))
    if not first or (len(first) == 1 and not _in_background):
        yield from map(work, first)
        return
    items = chain(first, items)
    outcomes: Counter[str] = Counter()
    with threadpool_limits(1):
        while cut_off := (yield from _pooled(work, items, size_of, outcomes)):
            try:
                yield from (_alone(work, item, outcomes) for item in cut_off)
            finally:
                hazards.forget()


def map_in_groups(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `parallel_map`, for items too quick to be worth a message each."""
    groups = parallel_map(lambda some: list(map(work, some)), batched(items, 20))
    return chain.from_iterable(groups)


def use_idle_time_only() -> None:
    """From now on in this process, so that people who are labelling come first."""
    global _in_background
    _in_background = True


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    items = iter(items)
    while group := list(islice(items, size)):
        yield group


def _pooled(
    work: Callable[[Item], Result],
    items: Iterator[Item],
    size_of: Callable[[Item], int],
    outcomes: Counter[str],
) -> Generator[Result, None, list[Item]]:
    """If a child dies, it returns the items that were taken and have not been answered."""
    taken: deque[Item] = deque()
    futures: deque[Future[Result]] = deque()

    def oldest() -> Result:
        result = futures.popleft().result()
        taken.popleft()
        outcomes["sound"] += 1
        return result

    with suppress(BrokenProcessPool), ProcessPoolExecutor(PROCESSES, FORK, _adopt, (work,)) as pool:
        for item in items:
            taken.append(item)
            futures.append(pool.submit(_call, item))
            while len(taken) >= 8 * PROCESSES or sum(map(size_of, taken)) > BYTES_AHEAD:
                yield oldest()
        while futures:
            yield oldest()
    return list(taken)


def _alone(work: Callable[[Item], Result], item: Item, outcomes: Counter[str]) -> Result:
    """In a child of its own. A picture that keeps killing it is refused from then on."""
    deaths: Counter[hazards.Culprit | None] = Counter()
    while True:
        reader, writer = FORK.Pipe(duplex=False)
        child, suspect = FORK.Process(target=_watched, args=(work, item, writer)), None
        child.start()
        writer.close()
        try:
            while not isinstance(said := reader.recv(), tuple):
                suspect = said
        except (EOFError, OSError):
            said = ()
        finally:
            reader.close()
            child.join()
        if said:
            result, error = said
            if error:
                raise error
            outcomes["sound"] += not deaths
            return cast(Result, result)
        deaths[suspect] += 1
        if deaths[suspect] >= TRIES:
            status = child.exitcode or 0
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            if suspect is None:
                raise StoppedError(f"A worker died {TRIES} times at the same step ({how}).")
            outcomes["deadly"] += 1
            if outcomes["deadly"] > max(TRIES, outcomes["sound"]):
                raise StoppedError(f"Workers die of most pictures ({how}). Is this host sound?")
            hazards.set_aside(suspect, f"It crashed its worker {TRIES} times ({how}).")


def _watched(work: Callable[[Any], Any], item: Any, parent: Connection) -> None:
    _adopt(work)
    hazards.witness = parent.send
    try:
        parent.send((work(item), None))
    except Exception as error:
        parent.send((None, error))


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
