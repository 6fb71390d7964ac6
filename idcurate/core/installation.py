"""Make sure that this host's code, the database and the store belong together."""

import hashlib

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.models import Installation


def migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
        raise StoppedError("The database is another program's, or that of a later idcurate.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)


def require_own_key(store_has_one: bool) -> None:
    """Or a host would keep its files to itself, or take another database's for orphans."""
    is_local = settings.STORE == settings.HOME
    if is_local and connection.vendor == "sqlite":
        return
    if _noted() not in ("", _fingerprint()):
        raise StoppedError(
            f"This database's files are not in {settings.STORE}. "
            "Set IDCURATE_STORE as on the other hosts; without it, there can be only one."
        )
    if not _noted() and (any(files.under("")) if is_local else store_has_one):
        raise StoppedError(
            f"{settings.STORE} belongs with another database. Set DATABASE_URL to that one."
        )


def note_key() -> None:
    if _noted() != _fingerprint():
        Installation.objects.update_or_create(pk=1, defaults={"key": _fingerprint()})


def _noted() -> str:
    return Installation.objects.values_list("key", flat=True).first() or ""


def _fingerprint() -> str:
    return hashlib.sha256(f"installation {settings.SECRET_KEY}".encode()).hexdigest()[:16]
