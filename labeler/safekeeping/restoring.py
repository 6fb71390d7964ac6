"""Fill an empty installation from a backup, without what has been erased since."""

import json
import tarfile
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django_q.models import OrmQ

from idcurate import home
from idcurate.core import audit, database, files, installation, jobs
from idcurate.core.errors import OutageError, UsageError
from idcurate.core.models import Event, Host, Job, Upload
from idcurate.core.places import Place, place
from idcurate.core.progress import Progress
from idcurate.home import DATABASE, LEDGER, SECRET
from labeler.erasure import erasing, ledger
from labeler.safekeeping import inventory
from labeler.safekeeping.backups import FILES, FORMAT, MANIFEST


def restore(progress: Progress, path: Path, ledgers: list[Place]) -> dict[str, int]:
    """The ledger where the backup's installation kept it is replayed too, if it is still there."""
    entries = [entry for each in ledgers for entry in ledger.read(each)]
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    unfinished = settings.STORE / home.RESTORING
    if not unfinished.exists() and not (inventory.has_no_rows() and not any(files.under(""))):
        where = "folder" if settings.STORE == settings.HOME else "folder, database and store"
        raise UsageError(f"{settings.STORE} is in use. Restore into an empty data {where}.")
    if was_empty := not unfinished.exists():
        installation.require_no_hosts()
    unfinished.write_bytes(b"")
    with files.scratch_folder() as scratch:
        try:
            manifest = _unpack(progress, path, scratch)
            installation.require_known_schema(scratch / DATABASE)
            usual = place(manifest["ledger"])
            if _is_there(usual, is_needed=not ledgers):
                entries += ledger.read(usual)
            elif not ledgers:
                progress.log(f"There is no ledger at {usual}, so later erasures are not repeated.")
        except (UsageError, OutageError):
            if was_empty:
                for name in files.under(""):
                    default_storage.delete(name)
                unfinished.unlink()
            raise
        progress.update("Opening the database", 0, None)
        database.upkeep().replace_with(progress, scratch / DATABASE)
        installation.migrate()
        installation.adopt_key((scratch / SECRET).read_bytes().decode())
        if not settings.LEDGER.exists():
            settings.LEDGER.write_bytes((scratch / LEDGER).read_bytes())
    jobs.cancel(Job.objects.all())
    Job.objects.update(is_news=False)
    Host.objects.all().delete()
    Upload.objects.all().delete()
    audit.record(Event.Action.RESTORE, progress, None, path=str(path.absolute()))
    # The copy was made before its own entry, and must be listed when a scan is erased.
    audit.record(Event.Action.BACKUP, progress, None, path=str(path.absolute()))
    replayed = erasing.replay(progress, list({each.key: each for each in entries}.values()))
    jobs.run_now("update_index", progress)
    OrmQ.objects.all().delete()  # signed with the key that this process started with
    unfinished.unlink()
    return {**inventory.counts(), "files": len(inventory.precious()), "erasures": replayed}


def _is_there(usual: Place, is_needed: bool) -> bool:
    try:
        return usual.exists()
    except OutageError as error:
        if is_needed:
            raise UsageError(f"{usual} cannot be read. {error} Name a --ledger.") from error
        return False


def _unpack(progress: Progress, path: Path, scratch: Path) -> dict[str, Any]:
    """Stored files go into the store, and the others into `scratch`. Returns the manifest."""
    hashes = {}
    try:
        with tarfile.open(path) as tar:
            for member in progress.track("Unpacking", tar):
                hashes[member.name] = _unpack_member(tar, member, scratch)
        manifest: dict[str, Any] = json.loads((scratch / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise UsageError(f"{path} is from a later idcurate. Upgrade this one first.")
        if not manifest["sha256"].items() <= hashes.items():
            raise ValueError
    except (tarfile.TarError, EOFError, FileNotFoundError, KeyError, ValueError) as error:
        raise UsageError(f"{path} is not a backup, or it is damaged or cut off.") from error
    for name in files.under(""):
        if FILES + name not in manifest["sha256"]:
            default_storage.delete(name)
    return manifest


def _unpack_member(tar: tarfile.TarFile, member: tarfile.TarInfo, scratch: Path) -> str:
    name, is_stored = member.name.removeprefix(FILES), member.name.startswith(FILES)
    is_inside = not (name.startswith("/") or ".." in PurePosixPath(name).parts)
    content = tar.extractfile(member) if member.isfile() else None
    if not (content and is_inside and (is_stored or name in (MANIFEST, DATABASE, SECRET, LEDGER))):
        raise ValueError
    if is_stored:
        default_storage.save(name, File(content))
        return files.sha256_of(name)
    with (scratch / name).open("w+b") as file:
        file.writelines(File(content).chunks())
        file.seek(0)
        return files.digest(file)
