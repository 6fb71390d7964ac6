"""Where an export goes: a folder that the user names, or a ZIP to download. Whole or not at all."""

import shutil
import tempfile
import uuid
import zipfile
from pathlib import Path

from django.core.files.storage import default_storage

from idcurate.core import files
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.exports import FORMATS
from labeler.models import Dataset, Export, Snapshot

PARTIAL = "unfinished-idcurate-export-"


def export_to_folder(
    progress: Progress, dataset: Dataset, folder: Path, format: str
) -> dict[str, int]:
    folder = folder.resolve()
    for left_by_a_kill in folder.glob(f"{PARTIAL}*"):
        shutil.rmtree(left_by_a_kill)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Name a new one.")
    snapshot = _snapshot(dataset)
    counts: dict[str, int] = {}
    folder.mkdir(parents=True, exist_ok=True)
    # Inside the folder, which may be a mount point or the only place that the user can write to.
    with tempfile.TemporaryDirectory(dir=folder, prefix=PARTIAL) as partial:
        for name, data in FORMATS[format](progress, snapshot, counts):
            path = Path(partial, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        for path in sorted(Path(partial).iterdir(), key=Path.is_file):  # the manifest comes last
            path.rename(folder / path.name)
    return counts


def export_to_store(progress: Progress, dataset_id: int, format: str) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=dataset_id)
    snapshot = _snapshot(dataset)
    counts: dict[str, int] = {}
    stored = f"{dataset.folder}/exports/{uuid.uuid4()}.zip"
    with files.scratch_folder() as scratch:
        with zipfile.ZipFile(scratch / "export.zip", "w") as archive:
            for name, data in FORMATS[format](progress, snapshot, counts):
                archive.writestr(name, data)
        files.store(stored, scratch / "export.zip")
    size = default_storage.size(stored)
    export = dataset.exports.create(snapshot=snapshot, file=stored, size=size, counts=counts)
    return {"export": export.pk, **counts}


def delete_export(export: Export) -> None:
    export.delete()
    default_storage.delete(export.file)


def _snapshot(dataset: Dataset) -> Snapshot:
    if not snapshots.checked_scans(dataset).exists():
        raise StoppedError(f"No scan of {dataset} has a checked design yet. Label some first.")
    return snapshots.take(dataset)
