"""Django's SQLite backend, with writers that queue.

Left to itself, a writer that finds the database busy sleeps ever longer between tries, and with a
few people labelling some wait for most of a second. A file lock wakes the next one at once.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: int | None = None

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        """`atomic` turns it off to begin a transaction, and on again after its end."""
        if not autocommit:
            self._await_turn()
        try:
            super().set_autocommit(autocommit, *args, **kwargs)
        finally:
            if self.autocommit:
                self._pass_turn()

    def commit(self) -> None:
        # A commit may go on to a long checkpoint, which the next writer need not wait for.
        self._pass_turn()
        super().commit()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._pass_turn()

    @contextmanager
    def writing(self, durable: bool, beside_others: bool) -> Iterator[None]:
        if not durable:
            self.cursor().execute("PRAGMA synchronous=NORMAL")
        try:
            with transaction.atomic(self.alias):
                yield
        finally:
            if not durable:
                self.cursor().execute("PRAGMA synchronous=FULL")

    @contextmanager
    def writing_in_turn(self) -> Iterator[None]:
        """For what cannot run in a transaction. Other transactions wait, and do not time out."""
        self._await_turn()
        try:
            yield
        finally:
            self._pass_turn()

    def _await_turn(self) -> None:
        if self._turn is None:
            name = f"{self.settings_dict['NAME']}-turn"
            self._turn = os.open(name, os.O_CREAT | os.O_RDWR, 0o600)
            fcntl.flock(self._turn, fcntl.LOCK_EX)

    def _pass_turn(self) -> None:
        if self._turn is not None:
            fcntl.flock(self._turn, fcntl.LOCK_UN)  # a forked child may still hold the file open
            os.close(self._turn)
            self._turn = None
