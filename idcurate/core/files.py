"""Private files, kept through Django's storage API under names without personal data."""

import hashlib
import os
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from filelock import FileLock


class Claim(NamedTuple):
    """A stored file with the caches beside it, or a folder. What is `precious` is backed up."""

    name: str
    precious: bool = False
    sha256: str = ""


class AtomicStorage(FileSystemStorage):
    """A file appears whole or not at all, as it does in an object store."""

    def _save(self, name: str, content: File[Any]) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(dir=path.parent, suffix=".partial")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        return name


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
    with suppress(FileNotFoundError):
        folders, names = default_storage.listdir(folder)
        yield from (posixpath.join(folder, name) for name in names)
        for each in folders:
            yield from under(posixpath.join(folder, each))


def delete_folder(name: str) -> None:
    if default_storage.exists(name):
        folders, names = default_storage.listdir(name)
        for folder in folders:
            delete_folder(f"{name}/{folder}")
        for file in names:
            default_storage.delete(f"{name}/{file}")
        default_storage.delete(name)


def delete_with_caches(name: str) -> None:
    """What is computed from a file is kept beside it, under its name with a suffix."""
    folder, _, own = name.rpartition("/")
    for file in default_storage.listdir(folder)[1] if default_storage.exists(folder) else []:
        if file == own or file.startswith(f"{own}."):
            default_storage.delete(f"{folder}/{file}")


def local_path(name: str) -> Path:
    """For what has to be mapped or handed to another process."""
    return Path(default_storage.path(name))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Inside the data folder, so that no picture strays into the system's temporary files."""
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH, prefix=f"{os.getpid()}-") as folder:
        yield Path(folder)


def discard_scratch_of_the_dead() -> None:
    for folder in settings.SCRATCH.glob("[0-9]*-*"):
        try:
            os.kill(int(folder.name.partition("-")[0]), 0)
        except (ProcessLookupError, PermissionError):
            shutil.rmtree(folder, ignore_errors=True)


def exclusively(name: str) -> FileLock:
    """Makes a second process wait for costly work instead of repeating it."""
    return FileLock(settings.SCRATCH / f"{name}.lock")
