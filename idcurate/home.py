"""The data folder. It holds the database, the stored files and the secret key, or those of them
that the settings do not put on a server.
"""

import fcntl
import os
import secrets
from pathlib import Path
from typing import IO

from platformdirs import user_data_path

from idcurate.core.errors import StoppedError

DATABASE, FILES, SECRET, LEDGER = "idcurate.sqlite3", "files", "secret_key", "erasures.jsonl"
# The parts of the folder that each setting replaces. The first exists in any folder that has them.
REPLACED = {
    "DATABASE_URL": [DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm"],
    "IDCURATE_STORE": [SECRET, FILES, LEDGER],
}
# While the store has this file, it may hold scans that have been erased since.
RESTORING = "restoring"
SERVERS = [*REPLACED, "REDIS_URL"]

_in_use: IO[str] | None = None


def location() -> Path:
    return (
        Path(os.environ.get("IDCURATE_HOME") or user_data_path("idcurate")).expanduser().absolute()
    )


def left_to_move() -> list[str]:
    """The settings that name a server for what is still in the folder."""
    return [name for name in servers_named() if (location() / REPLACED[name][0]).exists()]


def set_up(*, moving: bool = False, restoring: bool = False) -> None:
    """Start Django on the data folder, creating or upgrading the installation first."""
    import django
    from django.conf import settings
    from django.db import connection

    os.umask(0o077)  # whatever this process writes may show a passport
    os.environ["DJANGO_SETTINGS_MODULE"] = "idcurate.settings"
    (location() / "tmp").mkdir(parents=True, exist_ok=True)
    if location().stat().st_uid == os.getuid():  # it may have been made by hand, open to all
        location().chmod(0o700)
    os.environ["SQLITE_TMPDIR"] = str(location() / "tmp")  # compacting copies every row
    _mark_in_use(alone=moving)
    _require_the_usual_servers(moving)

    from idcurate.core import locks

    with locks.exclusively("setup"):
        # A move brings its own key, and leaves no other on the servers if it is refused.
        own = location() / SECRET
        kept = own if moving and own.exists() else settings.STORE / SECRET
        stored = kept.read_bytes().decode() if kept.exists() else ""
        settings.SECRET_KEY = stored or secrets.token_urlsafe(50)
        is_half_restored = (settings.STORE / RESTORING).exists()
        if is_half_restored and not restoring:
            raise StoppedError(f"Restoring into {settings.STORE} has not ended. Run it again.")
        django.setup()

        from idcurate.core import installation

        installation.migrate()
        if not moving:
            installation.settle_key(is_stored=bool(stored), is_half_restored=is_half_restored)
            note_servers()
    connection.close()


def note_servers() -> None:
    for name in servers_named():
        (location() / f"needs-{name}").touch()


def servers_named() -> list[str]:
    return [name for name in REPLACED if os.environ.get(name)]


def _require_the_usual_servers(moving: bool) -> None:
    """A forgotten or a stray variable would open an installation that looks empty."""
    for name in REPLACED.keys() - servers_named():
        if (location() / f"needs-{name}").exists():
            raise StoppedError(f"The data of {location()} is on a server. Set {name}.")
    if (names := left_to_move()) and not moving:
        raise StoppedError(
            f"{names[0]} is set, but {location()} has data of its own. Unset it, "
            "or run `idcurate move` to take the data there, or set another IDCURATE_HOME."
        )


def _mark_in_use(alone: bool) -> None:
    """For as long as this process lives."""
    global _in_use
    _in_use = _in_use or (location() / "tmp" / "in-use").open("w")
    try:
        fcntl.flock(_in_use, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        busy = "is in use. Stop idcurate first." if alone else "is being moved."
        raise StoppedError(f"{location()} {busy}") from None
