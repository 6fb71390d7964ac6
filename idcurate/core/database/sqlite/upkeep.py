"""Work on the database's file as a whole."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from idcurate.core.progress import Progress

SMALL_TABLE, GROWTH = 2000, 2


def scrub(progress: Progress) -> None:
    """Deleted rows linger in free pages, between the cells of used ones, and in the log."""
    progress.update("Compacting the database", 0, None)
    with connection.cursor() as cursor:
        with connection.writing_in_turn():  # type: ignore[attr-defined]
            if "sqlite_stat4" in connection.introspection.table_names(cursor):
                cursor.execute("ANALYZE")  # it keeps samples of indexed values
            cursor.execute("VACUUM")
        # Briefly each time, because writers wait for as long as this waits for a reader.
        [patience] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout=500")
        while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            time.sleep(0.5)
        cursor.execute(f"PRAGMA busy_timeout={patience}")


def analyze_grown_tables() -> None:
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # creates the table of statistics
        cursor.execute("SELECT tbl, MAX(CAST(stat AS INTEGER)) FROM sqlite_stat1 GROUP BY tbl")
        known = dict(cursor.fetchall())
        for table in connection.introspection.table_names(cursor):
            name = connection.ops.quote_name(table)
            [rows] = cursor.execute(f"SELECT COUNT(*) FROM {name}").fetchone()
            if rows > max(SMALL_TABLE, GROWTH * known.get(table, 0)):
                cursor.execute(f"ANALYZE {name}")


@contextmanager
def copied_to(progress: Progress, path: Path) -> Iterator[None]:
    """Meanwhile this thread reads what the copy holds, while others go on writing."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            cursor.execute("SELECT count(*) FROM sqlite_master")  # fixes the moment
            with closing(sqlite3.connect(path)) as copy:
                connection.connection.backup(copy)
            yield
        finally:
            cursor.execute("ROLLBACK")


def replace_with(progress: Progress, path: Path) -> None:
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as copy:
        copy.backup(connection.connection)


def faults() -> list[str]:
    with connection.cursor() as cursor:
        found = [row for [row] in cursor.execute("PRAGMA quick_check") if row != "ok"]
        dangling = cursor.execute("PRAGMA foreign_key_check").fetchall()
    return found + [f"Row {row} of {table} refers to a missing one." for table, row, *_ in dangling]
