"""A backup is a tar of the database, the secret key, the ledger and all that cannot be made again.

Its last member lists the others with their hashes. Of two members with one name, the later counts.
"""

import io
import json
import os
import sqlite3
import tarfile
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.migrations.loader import MigrationLoader
from django_q.models import OrmQ

from idcurate import home
from idcurate.core import audit, database, files, hosts, installation, jobs, locks
from idcurate.core.errors import Failure, OutageError, UsageError
from idcurate.core.models import Event, Host, Job, Upload, User
from idcurate.core.places import Place, place
from idcurate.core.progress import Progress
from idcurate.home import DATABASE, LEDGER, SECRET
from labeler.erasure import erasing, ledger
from labeler.models import Dataset, Erasure, Label, Scan
from labeler.safekeeping import inventory
from prado.models import Design

FORMAT = 1
MANIFEST, FILES = "backup.json", f"{home.FILES}/"


class _Archive:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self.hashes: dict[str, str] = {}

    def add(self, name: str, file: IO[bytes]) -> None:
        with file:
            self.hashes[name] = files.digest(file)
            member = tarfile.TarInfo(name)
            member.size, member.mode = file.seek(0, os.SEEK_END), 0o600
            file.seek(0)
            self._tar.addfile(member, file)

    def add_stored(self, progress: Progress, wanted: Mapping[str, str]) -> set[str]:
        """Those that it lacks, or has as they were before. Returns those missing or changed."""
        names = [name for name in wanted if not self._has(name, wanted[name])]
        for name in progress.track("Copying files", names, len(names)):
            with suppress(FileNotFoundError):
                self.add(FILES + name, default_storage.open(name))
        return {name for name in names if not self._has(name, wanted[name])}

    def _has(self, name: str, sha256: str) -> bool:
        return FILES + name in self.hashes and sha256 in ("", self.hashes[FILES + name])


def back_up(progress: Progress, path: Path) -> dict[str, Any]:
    """Erasures wait meanwhile. A damaged file is listed, and the rest is backed up."""
    if path.exists():
        raise UsageError(f"{path} exists already.")
    with (
        locks.exclusively("erasure"),
        files.scratch_folder() as scratch,
        files.whole_or_absent(path) as target,
        tarfile.open(fileobj=target, mode="w") as tar,
    ):
        archive = _Archive(tar)
        # The files first, so that the database is copied late and few are new by then.
        faulty, before = archive.add_stored(progress, inventory.precious()), None
        while before is None or faulty - before:  # again if one was deleted after the copy
            progress.update("Copying the database", 0, None)
            with database.upkeep().copied_to(progress, scratch / DATABASE):
                wanted, rows = inventory.precious(), counts()
            faulty, before = archive.add_stored(progress, wanted), faulty
        archive.add(DATABASE, (scratch / DATABASE).open("rb"))
        archive.add(SECRET, io.BytesIO(settings.SECRET_KEY.encode()))
        archive.add(LEDGER, io.BytesIO(ledger.contents()))
        names = [DATABASE, SECRET, LEDGER, *(FILES + name for name in wanted)]
        hashes = {name: archive.hashes[name] for name in names if name in archive.hashes}
        manifest = {"format": FORMAT, "ledger": str(settings.LEDGER), "sha256": hashes}
        archive.add(MANIFEST, io.BytesIO(json.dumps(manifest).encode()))
        audit.record(Event.Action.BACKUP, progress, None, path=str(path.absolute()))
    failed = [Failure(file=name, reason="It is missing or has changed.") for name in sorted(faulty)]
    return {**rows, "files": len(wanted), "failed": failed}


def restore(progress: Progress, path: Path, ledgers: list[Place]) -> dict[str, int]:
    """The ledger where the backup's installation kept it is replayed too, if it is still there."""
    entries = [entry for each in ledgers for entry in ledger.read(each)]
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    unfinished = settings.STORE / home.RESTORING
    if not unfinished.exists() and not (has_no_rows() and not any(files.under(""))):
        where = "folder" if settings.STORE == settings.HOME else "folder, database and store"
        raise UsageError(f"{settings.STORE} is in use. Restore into an empty data {where}.")
    if was_empty := not unfinished.exists():
        require_no_hosts()
    unfinished.write_bytes(b"")
    with files.scratch_folder() as scratch:
        try:
            manifest = _unpack(progress, path, scratch)
            require_known_schema(scratch / DATABASE)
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
        adopt_key((scratch / SECRET).read_bytes())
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
    return {**counts(), "files": len(inventory.precious()), "erasures": replayed}


def counts() -> dict[str, int]:
    kinds = {"designs": Design, "datasets": Dataset, "scans": Scan, "labels": Label}
    return {name: kind.objects.count() for name, kind in kinds.items()}  # type: ignore[attr-defined]


def has_no_rows() -> bool:
    return not (User.objects.exists() or Erasure.objects.exists() or any(counts().values()))


def require_no_hosts() -> None:
    """They would go on with the key that they started with."""
    if host := hosts.at_work().first():
        raise UsageError(f"idcurate is running on {host}. Stop it first.")


def adopt_key(key: bytes) -> None:
    (settings.STORE / SECRET).write_bytes(key)
    settings.SECRET_KEY = key.decode()
    installation.note_key()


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


def require_known_schema(path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        applied = set(copy.execute("SELECT app, name FROM django_migrations"))
    if not applied <= MigrationLoader(None).disk_migrations.keys():
        raise UsageError("Its database is from a later idcurate. Upgrade this one first.")
