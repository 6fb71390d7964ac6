"""Stored files in the data folder."""

import os
import posixpath
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

PARTIAL = ".partial"


class FolderStorage(FileSystemStorage):
    """A file appears whole or not at all, as it does in an object store."""

    def _save(self, name: str, content: File[Any]) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Named after its writer, so that what a killed one leaves can be told.
        descriptor, partial = tempfile.mkstemp(PARTIAL, f"{os.getpid()}-", self.location)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        return name

    def under(self, folder: str) -> Iterator[str]:
        with suppress(FileNotFoundError):
            folders, names = self.listdir(folder)
            yield from (posixpath.join(folder, n) for n in names if folder or PARTIAL not in n)
            for each in folders:
                yield from self.under(posixpath.join(folder, each))

    def delete_folder(self, name: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path(name))

    def local_path(self, name: str) -> Path:
        return Path(self.path(name))

    def tidy(self) -> None:
        discard_of_the_dead(Path(self.location), PARTIAL)

    def faults(self) -> list[str]:
        return []


def discard_of_the_dead(folder: Path, ending: str = "") -> None:
    """Files and folders whose names start with the id of a process that has ended."""
    for path in folder.glob(f"[0-9]*-*{ending}"):
        try:
            os.kill(int(path.name.partition("-")[0]), 0)
        except (ProcessLookupError, PermissionError):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
