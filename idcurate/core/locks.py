"""Named locks that hold across all hosts, and that end with their holder, however it ends."""

import fcntl
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import DatabaseError, connection


class FileLocks:
    """For SQLite, which has one host."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[IO[str], bool]] = {}

    def take(self, name: str, *, shared: bool = False, wait: bool = True) -> bool:
        how = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
        while name not in self._held:
            file = (settings.SCRATCH / f"{name}.lock").open("w")
            try:
                fcntl.flock(file, how)
            except BlockingIOError:
                file.close()
                return False
            if os.fstat(file.fileno()).st_nlink:
                self._held[name] = file, shared
            else:  # its last holder has removed it
                file.close()
        return True

    def drop(self, name: str) -> None:
        file, shared = self._held.pop(name)
        if not shared:
            Path(file.name).unlink(missing_ok=True)
        fcntl.flock(file, fcntl.LOCK_UN)  # a forked child may still hold the file open
        file.close()

    def close(self) -> None:
        for name in list(self._held):
            self.drop(name)


class AdvisoryLocks:
    """PostgreSQL's, on a connection of their own, which no transaction or reconnection touches."""

    def __init__(self) -> None:
        self._session = connection.copy()
        self._held: dict[str, str] = {}

    def take(self, name: str, *, shared: bool = False, wait: bool = True) -> bool:
        mode = "_shared" * shared
        if name not in self._held:
            if self._call(f"pg_{'' if wait else 'try_'}advisory_lock{mode}", name) is False:
                return False
            self._held[name] = mode
        return True

    def drop(self, name: str) -> None:
        self._call(f"pg_advisory_unlock{self._held.pop(name)}", name)

    def close(self) -> None:
        with suppress(DatabaseError):  # a lost connection has dropped them
            for name in list(self._held):
                self.drop(name)
        self._session.close()

    def _call(self, function: str, name: str) -> object:
        key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        self._session.ensure_connection()
        with self._session.wrap_database_errors:  # not by a cursor, which wants Django set up
            return self._session.connection.execute(f"SELECT {function}(%s)", [key]).fetchone()[0]


Locks = FileLocks | AdvisoryLocks


def holder() -> closing[Locks]:
    """Two holders exclude each other, also within one thread."""
    return closing(FileLocks() if connection.vendor == "sqlite" else AdvisoryLocks())


@contextmanager
def exclusively(name: str, while_waiting: Callable[[], object] | None = None) -> Iterator[None]:
    """Waits for the lock. `while_waiting` is called again and again, and may raise to give up."""
    with holder() as locks:
        while while_waiting and not locks.take(name, wait=False):
            while_waiting()
            time.sleep(0.1)
        locks.take(name)
        yield


@contextmanager
def if_free(name: str) -> Iterator[bool]:
    with holder() as locks:
        yield locks.take(name, wait=False)
