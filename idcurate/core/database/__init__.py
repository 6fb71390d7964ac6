"""What idcurate asks of SQLite and PostgreSQL beyond Django's defaults.

In both, transactions take turns, so what one has read still holds when it writes.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from django.db import connection, transaction
from django.db.models import Model, QuerySet

from idcurate.core.parallel import batched
from idcurate.core.progress import Progress

Row = TypeVar("Row", bound=Model)


class Upkeep(Protocol):
    """A module beside each backend."""

    def scrub(self, progress: Progress) -> None: ...
    def analyze_grown_tables(self) -> None: ...
    def faults(self) -> list[str]: ...
    # Whichever the backend, the file is an SQLite database.
    def copied_to(self, progress: Progress, path: Path) -> AbstractContextManager[None]: ...
    def replace_with(self, progress: Progress, path: Path) -> None: ...


def upkeep() -> Upkeep:
    from idcurate.core.database.postgresql import upkeep as of_postgresql
    from idcurate.core.database.sqlite import upkeep as of_sqlite

    return of_sqlite if connection.vendor == "sqlite" else of_postgresql


def analyze_grown_tables() -> None:
    """Keep the query planner informed. Without that, a rare filter reads every scan."""
    upkeep().analyze_grown_tables()


def by_ids(rows: QuerySet[Row], ids: Iterable[int]) -> Iterator[Row]:
    """Those that still exist, in that order. A few are held at a time, and no cursor stays open."""
    for some in batched(ids, 200):
        found = rows.in_bulk(some)
        yield from (found[pk] for pk in some if pk in found)


@contextmanager
def writing(*, durable: bool = True, beside_others: bool = False) -> Iterator[None]:
    """A transaction. One that locks all the rows it depends on may run `beside_others` of its kind,
    which PostgreSQL allows.
    """
    if connection.in_atomic_block:
        with transaction.atomic():
            yield
    else:
        with connection.writing(durable, beside_others):  # type: ignore[attr-defined]
            yield


@contextmanager
def expendable(*, beside_others: bool = False) -> Iterator[None]:
    """A transaction that does not wait for the disk, for what a power cut may lose: a lease."""
    with writing(durable=False, beside_others=beside_others):
        yield
