"""What idcurate asks of SQLite beyond Django's defaults."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def expendable() -> Iterator[None]:
    """A transaction that does not wait for the disk, for what a power cut may lose: a lease."""
    relax = connection.vendor == "sqlite" and not connection.in_atomic_block
    if relax:
        connection.cursor().execute("PRAGMA synchronous=NORMAL")
    try:
        with transaction.atomic():
            yield
    finally:
        if relax:
            connection.cursor().execute("PRAGMA synchronous=FULL")
