"""The data folder, which holds the database, the stored files and the secret key."""

import os
import secrets
from pathlib import Path

from platformdirs import user_data_path


def location() -> Path:
    return (
        Path(os.environ.get("IDCURATE_HOME") or user_data_path("idcurate")).expanduser().absolute()
    )


def unfinished_restore() -> Path:
    """While this file exists, the folder may hold scans that have been erased since."""
    return location() / "restoring"


def secret_key() -> str:
    path = location() / "secret_key"
    return path.read_text() if path.exists() else ""


def set_up() -> None:
    """Start Django on the data folder, creating or upgrading the folder first."""
    import django
    from filelock import FileLock

    os.umask(0o077)  # whatever this process writes may show a passport
    os.environ["DJANGO_SETTINGS_MODULE"] = "idcurate.settings"
    (location() / "tmp").mkdir(parents=True, exist_ok=True)
    if location().stat().st_uid == os.getuid():  # it may have been made by hand, open to all
        location().chmod(0o700)
    os.environ["SQLITE_TMPDIR"] = str(location() / "tmp")  # compacting copies every row
    with FileLock(location() / "setup.lock"):
        if not secret_key():
            (location() / "secret_key").write_text(secrets.token_urlsafe(50))
        django.setup()
        migrate()


def migrate() -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
    connection.close()
