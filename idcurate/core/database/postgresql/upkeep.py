"""Work on the database as a whole. Its copies are SQLite files, which either backend restores."""

import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC
from itertools import zip_longest
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model

from idcurate import home
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress

Row = Sequence[Any]
Conversions = dict[str, Callable[[Any], Any]]

ONE_MOMENT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
# As Django writes them to SQLite. PostgreSQL reads these spellings as they are.
AS_IN_SQLITE: Conversions = {
    "DateTimeField": lambda moment: str(moment.astimezone(UTC).replace(tzinfo=None)),
    "DateField": str,
    "UUIDField": lambda value: value.hex,
}
# PostgreSQL spaces JSON and orders its keys in its own way.
COMPARABLE: Conversions = {"JSONField": lambda text: json.loads(str(text))}


def scrub(progress: Progress) -> None:
    """Frees deleted rows' space, and renews the statistics, which keep samples of values."""
    progress.update("Compacting the database", 0, None)
    with connection.cursor() as cursor:
        cursor.execute(f"VACUUM (ANALYZE) {', '.join(map(_name, _tables()))}")


def analyze_grown_tables() -> None:
    """The server does this by itself."""


def faults() -> list[str]:
    """The server keeps its own constraints."""
    return []


@contextmanager
def copied_to(progress: Progress, path: Path) -> Iterator[None]:
    """Meanwhile this thread reads what the copy holds, while others go on writing."""
    path.unlink(missing_ok=True)
    _give_current_schema(path)
    with connection.opening_with(ONE_MOMENT), transaction.atomic():  # type: ignore[attr-defined]
        with closing(sqlite3.connect(path)) as copy, copy, connection.cursor() as cursor:
            for table in progress.track("Copying the database", _tables(), len(_tables())):
                name, places = _name(table), ", ".join("?" * len(table._meta.concrete_fields))
                copy.execute(f"DELETE FROM {name}")
                inserting = f"INSERT INTO {name} ({_columns(table)}) VALUES ({places})"
                copy.executemany(inserting, _rows(table))
            copy.execute("DELETE FROM sqlite_sequence WHERE name != 'django_migrations'")
            for table in filter(_is_numbered, _tables()):
                cursor.execute(f"SELECT pg_sequence_last_value({_sequence(table)})")
                last = [table._meta.db_table, cursor.fetchone()[0] or 0]
                copy.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", last)
        yield


def replace_with(progress: Progress, path: Path) -> None:
    """All or nothing, and each row is read back. The file is migrated first."""
    _give_current_schema(path)
    with (
        closing(sqlite3.connect(path)) as copy,
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute(f"TRUNCATE {', '.join(map(_name, _tables()))} RESTART IDENTITY")
        # No id is given twice: the ledger and the names of stored files go by ids.
        last_ids = dict(copy.execute("SELECT name, seq FROM sqlite_sequence"))
        for table in progress.track("Copying the database", _tables(), len(_tables())):
            load(table, copy.execute(_selecting(table)))
            _require_same(table, copy.execute(_selecting(table)))
            if _is_numbered(table) and (last := last_ids.get(table._meta.db_table)):
                cursor.execute(f"SELECT setval({_sequence(table)}, %s)", [last])
        cursor.execute(f"ANALYZE {', '.join(map(_name, _tables()))}")


def load(table: type[Model], rows: Iterable[Row]) -> None:
    copying = f"COPY {_name(table)} ({_columns(table)}) FROM STDIN"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(copying) as to:
        for row in rows:
            to.write_row(row)


def _require_same(table: type[Model], wanted: Iterable[Row]) -> None:
    sides = (_converted(table, rows, COMPARABLE) for rows in (wanted, _rows(table)))
    for theirs, ours in zip_longest(*sides):
        if theirs != ours:
            raise StoppedError(f"{_name(table)} differs after copying, so nothing was changed.")


def _give_current_schema(path: Path) -> None:
    """By an idcurate of its own, since a process has one database."""
    with files.scratch_folder() as folder:
        if path.exists():
            path.rename(folder / home.DATABASE)
        own = {name: value for name, value in os.environ.items() if name not in home.SERVERS}
        subprocess.run(
            [sys.executable, "-m", "idcurate", "migrate", "--verbosity=0"],
            cwd=settings.PACKAGE.parent,
            env={**own, "IDCURATE_HOME": str(folder)},
            check=True,
        )
        (folder / home.DATABASE).rename(path)


def _rows(table: type[Model]) -> Iterator[Row]:
    with connection.chunked_cursor() as cursor:
        cursor.execute(_selecting(table))
        while rows := cursor.fetchmany(5000):
            yield from _converted(table, rows, AS_IN_SQLITE)


def _converted(table: type[Model], rows: Iterable[Row], by_type: Conversions) -> Iterator[Row]:
    fields = table._meta.concrete_fields
    kinds = [getattr(field, "target_field", field).get_internal_type() for field in fields]
    changes = [(place, by_type[kind]) for place, kind in enumerate(kinds) if kind in by_type]
    for row in map(list, rows):
        for place, convert in changes:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row


def _tables() -> list[type[Model]]:
    return [each for each in apps.get_models(include_auto_created=True) if not each._meta.proxy]


def _selecting(table: type[Model]) -> str:
    return f'SELECT {_columns(table)} FROM {_name(table)} ORDER BY "{table._meta.pk.column}"'


def _name(table: type[Model]) -> str:
    return f'"{table._meta.db_table}"'


def _columns(table: type[Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in table._meta.concrete_fields)


def _is_numbered(table: type[Model]) -> bool:
    return table._meta.auto_field is not None


def _sequence(table: type[Model]) -> str:
    return f"pg_get_serial_sequence('{_name(table)}', '{table._meta.pk.column}')"
