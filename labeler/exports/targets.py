"""Export to a folder or a bucket that the user names. It is whole once it has its manifest."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import File

from idcurate import home
from idcurate.core import audit, files, locks
from idcurate.core.errors import UsageError
from idcurate.core.models import Event
from idcurate.core.parallel import map_in_groups
from idcurate.core.places import InBucket, Place
from idcurate.core.progress import Progress
from labeler.exports.options import Options
from labeler.exports.preparing import prepare
from labeler.exports.tables import MANIFEST
from labeler.exports.writing import made, write
from labeler.models import Dataset

# An unfinished export has this object under its prefix, or lies in a folder named after it.
MARK = "unfinished-idcurate-export"
PARTIAL = f"{MARK}-"


def export_to(
    progress: Progress, dataset: Dataset, snapshot: str, options: Options, target: Place
) -> dict[str, int]:
    target = target.resolve() if isinstance(target, Path) else target
    # Or a second export would take this one's unfinished files for those of a killed one.
    with locks.exclusively(f"export-{hashlib.sha256(os.fsencode(str(target))).hexdigest()[:16]}"):
        if isinstance(target, Path):
            _require_empty_folder(target)
            drafting = _draft_for_folder(target)
        else:
            _require_empty_prefix(target)
            drafting = _draft_for_bucket(progress, target)
        contents = prepare(progress, dataset, snapshot, options)
        with drafting as draft:
            counts = write(
                progress, contents, draft, lambda name, data: made(draft / name).write_bytes(data)
            )
            # Before it arrives, since no erasure reaches it there.
            where = {"snapshot": contents.snapshot.pk, "path": str(target)}
            audit.record(Event.Action.EXPORT, progress, dataset.pk, **where)
    return counts


def _require_empty_folder(folder: Path) -> None:
    for left_by_a_kill in folder.glob(f"{PARTIAL}*"):
        shutil.rmtree(left_by_a_kill)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Name a new one.")


@contextmanager
def _draft_for_folder(folder: Path) -> Iterator[Path]:
    """Inside the folder, which may be a mount point or the only place open to the user."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=PARTIAL) as draft:
            yield Path(draft)
            for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == MANIFEST):
                path.rename(folder / path.name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _require_empty_prefix(prefix: InBucket) -> None:
    if f"{prefix}/".startswith(f"{settings.STORE / home.FILES}/"):
        raise UsageError(f"{prefix} is among idcurate's own files. Name another prefix.")
    storage = prefix.storage()
    if storage.exists(MARK):
        for left_by_a_kill in {*storage.under("")} - {MARK}:
            storage.delete(left_by_a_kill)
    elif any(storage.under("")):
        raise UsageError(f"{prefix} is not empty. Name a new prefix.")


@contextmanager
def _draft_for_bucket(progress: Progress, prefix: InBucket) -> Iterator[Path]:
    storage = prefix.storage()

    def upload(path: Path) -> None:
        with path.open("rb") as file:
            storage.save(str(path.relative_to(draft)), File(file))

    with files.scratch_folder() as draft:
        yield draft
        storage.put(MARK, b"")
        paths = [path for path in draft.rglob("*") if path.is_file() and path != draft / MANIFEST]
        for _ in progress.track("Uploading", map_in_groups(upload, paths), len(paths)):
            pass
        upload(draft / MANIFEST)
        storage.delete(MARK)
