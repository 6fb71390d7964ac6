"""Make sure that this host's code, the database and the store belong together."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from idcurate.core import files, hosts
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Installation
from idcurate.home import SECRET


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if _is_foreign(executor.loader.applied_migrations, executor.loader):
        raise StoppedError("The database is another program's, or that of a later idcurate.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)


def require_known_schema(path: Path) -> None:
    """Of an SQLite file, before it takes the database's place."""
    with closing(sqlite3.connect(path)) as copy:
        applied = copy.execute("SELECT app, name FROM django_migrations").fetchall()
    if _is_foreign(applied, MigrationLoader(None)):
        raise UsageError("Its database is from a later idcurate. Upgrade this one first.")


def settle_key(*, is_stored: bool, is_half_restored: bool) -> None:
    """Leave the key in the store, and its fingerprint in the database."""
    noted = Installation.objects.values_list("key", flat=True).first() or ""
    if not is_half_restored:  # which may have changed only one of the two
        _require_own_store(noted, is_stored)
    if not is_stored:
        _store_key()
    if noted != _fingerprint():
        _note_key()


def adopt_key(key: str) -> None:
    settings.SECRET_KEY = key
    _store_key()
    _note_key()


def require_no_hosts() -> None:
    """Before adopting a key, since they would go on with the one that they started with."""
    if host := hosts.at_work().first():
        raise UsageError(f"idcurate is running on {host}. Stop it first.")


def _is_foreign(applied: Iterable[tuple[str, str]], loader: MigrationLoader) -> bool:
    return any(migration not in loader.disk_migrations for migration in applied)


def _require_own_store(noted: str, has_a_key: bool) -> None:
    """Or a host would keep its files to itself, or take another database's for orphans."""
    is_local = settings.STORE == settings.HOME
    if is_local and connection.vendor == "sqlite":
        return
    if noted not in ("", _fingerprint()):
        raise StoppedError(
            f"This database's files are not in {settings.STORE}. "
            "Set IDCURATE_STORE as on the other hosts; without it, there can be only one."
        )
    if not noted and (any(files.under("")) if is_local else has_a_key):
        raise StoppedError(
            f"{settings.STORE} belongs with another database. Set DATABASE_URL to that one."
        )


def _store_key() -> None:
    (settings.STORE / SECRET).write_bytes(settings.SECRET_KEY.encode())


def _note_key() -> None:
    Installation.objects.update_or_create(pk=1, defaults={"key": _fingerprint()})


def _fingerprint() -> str:
    return hashlib.sha256(f"installation {settings.SECRET_KEY}".encode()).hexdigest()[:16]
