"""Take what is in the data folder to the servers that the settings name.

Until all of it has arrived and been read back, the folder stays as it was, and usable.
"""

import sqlite3
from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django_q.models import OrmQ

from idcurate import home
from idcurate.core import audit, database, files, installation
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Event, Host
from idcurate.core.parallel import map_in_groups
from idcurate.core.progress import Progress
from idcurate.core.storage.folder import FolderStorage
from labeler.erasure import ledger
from labeler.safekeeping import inventory


def move(progress: Progress) -> dict[str, Any]:
    if not (moving := home.left_to_move()):
        raise UsageError(
            f"Nothing in {settings.HOME} is to be moved. Set DATABASE_URL, IDCURATE_STORE or both."
        )
    rows_move, files_move = "DATABASE_URL" in moving, "IDCURATE_STORE" in moving
    _require_room(rows_move, files_move)
    copied = _copy_files(progress) if files_move else 0
    if rows_move:
        _copy_database(progress)
    installation.adopt_key(settings.SECRET_KEY)
    OrmQ.objects.all().delete()
    Host.objects.all().delete()
    left = settings.HOME / "moved"
    # No erasure reaches what is left behind, so it is listed as a backup is.
    audit.record(Event.Action.BACKUP, progress, None, path=str(left))
    home.note_servers()
    left.mkdir(exist_ok=True)
    for part in (part for name in moving for part in home.REPLACED[name]):
        if (settings.HOME / part).exists() and settings.HOME / part != settings.LEDGER:
            (settings.HOME / part).rename(left / part)
    if files_move and settings.HOME / home.LEDGER != settings.LEDGER:
        ledger.leave_address(settings.HOME / home.LEDGER)
    (settings.HOME / "moving").unlink()
    progress.log(f"What was moved is still in {left}. Delete that once you are content.")
    return {**inventory.counts(), "copied": copied, **inventory.verify(progress)}


def _require_room(rows_move: bool, files_move: bool) -> None:
    """What a move that was cut short left in these very places may be replaced."""
    target = settings.DATABASES["default"]
    places = f"{target['HOST']}:{target['PORT']}/{target['NAME']} {settings.STORE}"
    unfinished = settings.HOME / "moving"
    if unfinished.exists() and unfinished.read_text() == places:
        return
    if rows_move and not inventory.has_no_rows():
        raise UsageError("The database of DATABASE_URL is in use. Name an empty one.")
    if files_move and any(files.under("")):
        raise UsageError(f"{settings.STORE} is in use. Name an empty prefix.")
    if "DATABASE_URL" in home.servers_named():
        installation.require_no_hosts()
    unfinished.write_text(places)


def _copy_files(progress: Progress) -> int:
    folder = FolderStorage(settings.HOME / home.FILES)
    names, arrived = list(folder.under("")), set(files.under(""))

    def copy(name: str) -> None:
        with folder.open(name) as file:
            sha256 = files.digest(file)
        if name not in arrived or files.sha256_of(name) != sha256:
            files.store(name, folder.local_path(name))
            if files.sha256_of(name) != sha256:
                raise StoppedError(f"{name} came back changed from the store.")

    for name in arrived.difference(names):  # erased since an earlier try
        default_storage.delete(name)
    for _ in progress.track("Copying files", map_in_groups(copy, names), len(names)):
        pass
    if (own := settings.HOME / home.LEDGER).exists():
        (settings.STORE / home.LEDGER).write_bytes(own.read_bytes())
    return len(names)


def _copy_database(progress: Progress) -> None:
    with files.scratch_folder() as scratch:
        copy = scratch / home.DATABASE
        with closing(sqlite3.connect(settings.HOME / home.DATABASE)) as own:
            own.execute("VACUUM INTO ?", [str(copy)])
        installation.require_known_schema(copy)
        database.upkeep().replace_with(progress, copy)
