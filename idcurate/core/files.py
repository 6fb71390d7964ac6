"""Private files, kept through Django's storage API under names without personal data."""

import hashlib
import os
import posixpath
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from idcurate.core.storage.folder import FolderStorage, discard_of_the_dead

# Or a bucket, which has the same methods.
_store = cast(FolderStorage, default_storage)


class Claim(NamedTuple):
    """A stored file with the caches beside it, or a folder. What is `precious` is backed up."""

    name: str
    precious: bool = False
    sha256: str = ""


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return bytes(file.read())


def write(name: str, data: bytes) -> None:
    default_storage.save(name, ContentFile(data))


def write_once(folder: str, sha256: str, data: bytes) -> str:
    """Keep bytes under their hash, and return that name."""
    name = f"{folder}/{sha256[:2]}/{sha256}"
    if not default_storage.exists(name):
        write(name, data)
    return name


def cached(name: str, version: str, compute: Callable[[], bytes]) -> bytes:
    """What `compute` gives, kept under `name` for as long as `version` stays the same."""
    stamp = hashlib.sha256(version.encode()).digest()
    with suppress(FileNotFoundError):
        if (stored := read(name)).startswith(stamp):
            return stored[len(stamp) :]
    data = compute()
    write(name, stamp + data)
    return data


def store(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def store_folder(name: str, folder: Path) -> None:
    for path in folder.iterdir():
        store(f"{name}/{path.name}", path)


def sha256_of(name: str) -> str:
    with default_storage.open(name) as file:
        return digest(file)


def digest(file: Any) -> str:
    """The SHA-256 of an open file."""
    return hashlib.file_digest(file, "sha256").hexdigest()


def under(folder: str) -> Iterator[str]:
    """The names of all files in it, at any depth. The empty name stands for the whole store."""
    return _store.under(folder)


def delete_folder(name: str) -> None:
    _store.delete_folder(name)


def delete_with_caches(name: str) -> None:
    """What is computed from a file is kept beside it, under its name with a suffix."""
    for file in list(under(posixpath.dirname(name))):
        if file == name or file.startswith(f"{name}."):
            default_storage.delete(file)


def local_path(name: str) -> Path:
    """To read what has to be mapped, or handed to another process."""
    return _store.local_path(name)


def are_local() -> bool:
    return isinstance(default_storage, FolderStorage)


def require_store() -> None:
    """Raises an OutageError if it cannot be reached."""
    next(under("probe"), None)


def faults() -> list[str]:
    """Of the store as a whole."""
    return _store.faults()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Inside the data folder, so that no picture strays into the system's temporary files."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH, prefix=f"{os.getpid()}-") as folder:
        yield Path(folder)


@contextmanager
def whole_or_absent(path: Path) -> Iterator[IO[bytes]]:
    """Write a file outside the store. It gets its name only once it is complete."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)


def discard_leftovers() -> None:
    """What this host has from killed processes, and its copies of files that are gone."""
    discard_of_the_dead(settings.SCRATCH)
    _store.tidy()
