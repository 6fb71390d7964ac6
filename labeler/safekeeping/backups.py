"""A backup is a tar of the database, the secret key, the ledger and all that cannot be made again.

Its last member lists the others with their hashes. Of two members with one name, the later counts.
"""

import io
import json
import os
import tarfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage

from idcurate import home
from idcurate.core import audit, database, files, locks
from idcurate.core.errors import Failure, UsageError
from idcurate.core.models import Event
from idcurate.core.progress import Progress
from idcurate.home import DATABASE, LEDGER, SECRET
from labeler.erasure import ledger
from labeler.safekeeping import inventory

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
                wanted, rows = inventory.precious(), inventory.counts()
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
