"""Walk the files, folders and archives that a user names, one file at a time."""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from idcurate.core import hazards
from idcurate.core.errors import BadFileError, RefusedError, UsageError
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture
from idcurate.core.places import InBucket, Place, place
from idcurate.core.text import decoded_names

MAX_FILE_BYTES = 512 * 2**20
TOO_LARGE = f"It is larger than {MAX_FILE_BYTES // 2**20} MB."
MAX_NESTING = 3
# An archive may unpack to this many times its size, plus MAX_FILE_BYTES.
MAX_EXPANSION = 200
MAX_ENTRIES = 1_000_000
HEAD_BYTES = 512

LITTER = {"__macosx", "thumbs.db", "desktop.ini", ".ds_store", ".git"}
USUAL_PICTURES = (".jpg", ".jpeg", ".png", ".heic", ".tif", ".tiff", ".webp", ".pdf")
TABLES = {".csv", ".tsv", ".xlsx"}
NOTES = {*TABLES, ".txt", ".md", ".json", ".xml", ".log"}
OFFICE_FILES = {".xlsx", ".docx", ".pptx", ".odt", ".ods"}  # ZIPs, but not ones to unpack
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
UTF_8_NAMES = 0x800
COMPRESSED_MAGIC = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
READ_ERRORS = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(tarfile.TarError, zlib.error, lzma.LZMAError),
)

Result = TypeVar("Result")
Opener = Callable[[], IO[bytes]]
# Decides by a file's name and first bytes whether the rest is read.
Wanted = Callable[[PurePosixPath, bytes], bool]


@dataclass(frozen=True)
class Root:
    """A file or an archive, not yet opened."""

    name: str
    open: Opener


@dataclass(frozen=True)
class InputFile:
    name: str
    data: bytes = b""
    problem: str = ""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def is_table(self, stem: str) -> bool:
        return self.path.stem.lower() == stem and self.path.suffix.lower() in TABLES

    def pictures(self) -> list[Picture]:
        """One per page, and none for what merely lies among pictures, such as a README."""
        if _is_litter(self.path):
            return []
        if self.problem:
            raise BadFileError(self.problem)
        hazards.approach(self.name)
        try:
            first = Picture(self.data)
        except BadFileError:
            if self.path.suffix.lower() in NOTES or self.path.name.startswith("."):
                return []
            raise
        further = (Picture(self.data, page) for page in range(1, first.pages))
        return [first, *(each for each in further if not each.is_preview)]


class Batch:
    """The files under some roots. `size` is how many there are, unless archives hide that."""

    def __init__(self, roots: Iterable[Root]) -> None:
        self._roots = list(roots)
        archives = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")
        packed = any(root.name.lower().endswith(archives) for root in self._roots)
        self.size = None if packed else len(self._roots)

    @classmethod
    def of_paths(cls, paths: Sequence[str | Path]) -> "Batch":
        if "" in paths:  # an unset shell variable, which Path would read as the current folder
            raise UsageError("One of the paths is empty.")
        places = [place(str(path)) for path in paths]
        if not any(isinstance(each, InBucket) or os.path.lexists(each) for each in places):
            raise UsageError(f"There is no file or folder {paths[0]}.")
        return cls(root for each in places for root in _roots_at(each))

    @classmethod
    def named_within(cls, folder: Path) -> "Batch":
        return cls(
            Root(path.name, partial(_open_regular, path)) for path in sorted(folder.iterdir())
        )

    def __iter__(self) -> Iterator[InputFile]:
        return (file for root in self._roots for file in _files_in(root))

    def map(self, work: Callable[[InputFile], Result]) -> Iterator[Result]:
        """On all cores, in order. Workers read plain files themselves, which spares two copies."""

        def parts() -> Iterator[int | InputFile]:
            for number, root in enumerate(self._roots):
                yield from [number] if _is_plain(root) else _files_in(root)

        def work_on(part: int | InputFile) -> list[Result]:
            return list(
                map(work, _files_in(self._roots[part]) if isinstance(part, int) else [part])
            )

        results = parallel_map(work_on, parts(), lambda part: len(getattr(part, "data", b"")))
        return chain.from_iterable(results)

    def select(self, wanted: Wanted) -> Iterator[InputFile]:
        """A quick look ahead. What cannot be read is left for the full walk to report."""
        found = (file for root in self._roots for file in _files_in(root, wanted))
        return (file for file in found if not (file.problem or _is_litter(file.path)))


def read_file(path: str) -> InputFile:
    named = place(path)
    if not (named.is_file() if isinstance(named, Path) else named.key and named.exists()):
        raise UsageError(f"There is no file {path}.")
    return next(iter(Batch.of_paths([path])), InputFile(path))


def _roots_at(named: Place) -> Iterable[Root]:
    if isinstance(named, Path):
        return _roots_under(named, frozenset())
    found = [named / name for name in named.storage().under("")]
    if not (found or (named.key and named.exists())):
        raise UsageError(f"There is nothing at {named}.")
    return [Root(str(each), partial(_open_object, each)) for each in found or [named]]


def _open_object(named: InBucket) -> IO[bytes]:
    try:
        return named.open()
    except RefusedError as error:  # such as one that is archived, or someone else's
        raise BadFileError(str(error)) from error


def _roots_under(path: Path, parents: frozenset[Path]) -> Iterator[Root]:
    if not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        yield Root(str(path), partial(_open_regular, path))
    elif (real := path.resolve()) not in parents:  # a link may lead back up
        for child in sorted(path.iterdir()):
            yield from _roots_under(child, parents | {real})


def _open_regular(path: Path) -> IO[bytes]:
    if path.is_fifo():
        raise BadFileError("It is a pipe, not a file.")
    return path.open("rb")


def _is_litter(path: PurePosixPath) -> bool:
    return path.name.startswith("._") or any(part.lower() in LITTER for part in path.parts)


class _Allowance:
    """What is left for one archive and all the archives inside it."""

    def __init__(self, packed_bytes: int) -> None:
        self.bytes = MAX_FILE_BYTES + MAX_EXPANSION * packed_bytes
        self.entries = MAX_ENTRIES

    def take(self, size: int) -> None:
        self.bytes -= size
        self.entries -= 1
        if self.entries < 0:
            raise BadFileError(f"The archive holds more than {MAX_ENTRIES:,} files.")
        if self.bytes < 0:
            raise BadFileError(f"The archive unpacks to over {MAX_EXPANSION} times its size.")


def _files_in(root: Root, wanted: Wanted = lambda path, head: True) -> Iterator[InputFile]:
    return _unpack(root.name, root.open, wanted, 0, None)


def _is_plain(root: Root) -> bool:
    """A worker that is handed an archive all the same goes through it alone."""
    if root.name.lower().endswith(USUAL_PICTURES):  # looking would fetch an object twice
        return True
    with suppress(BadFileError, OSError), root.open() as stream:
        return _lister(root.name, stream.read(HEAD_BYTES)) is None
    return False


def _lister(name: str, head: bytes) -> Callable[[IO[bytes]], Iterator[tuple[Root, int]]] | None:
    """None for what is no archive."""
    if head.startswith(ZIP_MAGIC):
        return None if Path(name).suffix.lower() in OFFICE_FILES else _zip_entries
    return _tar_entries if head.startswith(COMPRESSED_MAGIC) or head[257:262] == b"ustar" else None


def _unpack(
    name: str, opener: Opener, wanted: Wanted, depth: int, left: _Allowance | None, size: int = 0
) -> Iterator[InputFile]:
    name = os.fsencode(name).decode(errors="replace").replace("\0", "")
    try:
        with opener() as stream:
            if not depth:
                size = stream.seek(0, io.SEEK_END)
                stream.seek(0)
            head = stream.read(HEAD_BYTES)
            entries = _lister(name, head)
            if size > MAX_FILE_BYTES and (depth or not entries):
                raise BadFileError(TOO_LARGE)
            if not entries:
                if wanted(PurePosixPath(name), head):
                    yield InputFile(name, _read_rest(head, stream))
                return
            if depth >= MAX_NESTING:
                raise BadFileError(f"Archives are nested more than {MAX_NESTING} deep.")
            # Seeking inside a compressed entry would unpack it again and again.
            archive = io.BytesIO(_read_rest(head, stream)) if depth else stream
            left = left or _Allowance(size)
            archive.seek(0)
            for entry, its_size in entries(archive):
                left.take(its_size)
                inner = PurePosixPath(entry.name.replace("\\", "/").lstrip("/"))
                yield from _unpack(f"{name}/{inner}", entry.open, wanted, depth + 1, left, its_size)
    except BadFileError as error:
        yield InputFile(name, problem=str(error))
    except zipfile.BadZipFile:
        yield InputFile(name, problem="The ZIP is damaged or cut off.")
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        yield InputFile(name, problem=f"It cannot be read ({cause}).")


def _read_rest(head: bytes, stream: IO[bytes]) -> bytes:
    chunks = [head]
    while chunk := stream.read(2**20):
        chunks.append(chunk)
        if (len(chunks) - 1) * 2**20 > MAX_FILE_BYTES:
            raise BadFileError(TOO_LARGE)
    return b"".join(chunks)


def _zip_entries(stream: IO[bytes]) -> Iterator[tuple[Root, int]]:
    def open_entry(entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & 1:
            raise BadFileError("It is locked with a password.")
        return archive.open(entry)

    archive = zipfile.ZipFile(stream)
    # Without the flag for UTF-8, names are in whatever code page their writer had.
    unmarked = [each for each in archive.infolist() if not each.flag_bits & UTF_8_NAMES]
    written = [each.orig_filename.encode("cp437") for each in unmarked]
    names = dict(zip(unmarked, decoded_names(written), strict=True))
    for entry in archive.infolist():
        if not (name := names.get(entry, entry.filename)).endswith(("/", "\\")):
            yield Root(name, partial(open_entry, entry)), entry.file_size


def _tar_entries(stream: IO[bytes]) -> Iterator[tuple[Root, int]]:
    def open_entry(entry: tarfile.TarInfo) -> IO[bytes]:
        file = archive.extractfile(entry) if entry.isfile() else None
        if file is None:
            raise BadFileError("It is a link or a device, not a file.")
        return file

    with tarfile.open(fileobj=stream) as archive:
        for entry in archive:
            if not entry.isdir():
                yield Root(entry.name, partial(open_entry, entry)), entry.size
