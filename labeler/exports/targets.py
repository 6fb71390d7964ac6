"""Where an export goes: a folder that the user names, or a ZIP to download. Whole or not at all."""

import hashlib
import shutil
import tempfile
import uuid
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from idcurate.core import files
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.exports.contents import Contents
from labeler.exports.options import Options
from labeler.exports.tables import MANIFEST
from labeler.exports.writing import made, write
from labeler.freezing import labelled_scans
from labeler.models import Dataset, Export, Snapshot

PARTIAL = "unfinished-idcurate-export-"


def export_to_folder(
    progress: Progress, dataset: Dataset, snapshot: str, options: Options, folder: Path
) -> dict[str, int]:
    """Without a snapshot's name, the dataset as it is now."""
    folder = folder.resolve()
    # Or a second export would take this one's unfinished files for those of a killed one.
    with files.exclusively(f"export-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"):
        for left_by_a_kill in folder.glob(f"{PARTIAL}*"):
            shutil.rmtree(left_by_a_kill)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(f"{folder} is not an empty folder. Name a new one.")
        contents = _contents(progress, dataset, snapshot, options)
        folder.mkdir(parents=True, exist_ok=True)
        # Inside the folder, which may be a mount point or the only place the user can write to.
        with tempfile.TemporaryDirectory(dir=folder, prefix=PARTIAL) as temporary:
            partial = Path(temporary)
            counts = write(
                progress, contents, partial, lambda to, data: made(partial / to).write_bytes(data)
            )
            for path in sorted(partial.iterdir(), key=lambda path: path.name == MANIFEST):
                path.rename(folder / path.name)
    return counts


def export_to_store(
    progress: Progress, dataset_id: int, snapshot: str = "", **asked: Any
) -> dict[str, int]:
    dataset, options = Dataset.objects.get(pk=dataset_id), Options(**asked)
    contents = _contents(progress, dataset, snapshot, options)
    stored = f"{dataset.folder}/exports/{uuid.uuid4()}.zip"
    with files.scratch_folder() as scratch:
        texts = scratch / "texts"
        with zipfile.ZipFile(scratch / "export.zip", "w") as archive:
            counts = write(progress, contents, texts, archive.writestr)
            progress.update("Packing", 0, None)
            for path in sorted(filter(Path.is_file, texts.rglob("*"))):
                archive.write(path, path.relative_to(texts), zipfile.ZIP_DEFLATED, compresslevel=1)
        progress.update("Storing", 0, None)  # the last chance to cancel
        files.store(stored, scratch / "export.zip")
    try:
        export = dataset.exports.create(
            snapshot=contents.snapshot,
            options=asdict(options),
            file=stored,
            size=default_storage.size(stored),
            counts=counts,
        )
    except Exception:  # no row would ever lead to the file
        default_storage.delete(stored)
        raise
    return {"export": export.pk, **counts}


def delete_export(export: Export) -> None:
    export.delete()
    default_storage.delete(export.file)


def chosen_snapshot(dataset: Dataset, name: str, options: Options) -> Snapshot | None:
    """None where a new one is to be taken."""
    snapshot = snapshots.named(dataset, name) if name else None
    if snapshot and options.automatic and not snapshot.automatic:
        raise UsageError(f"The snapshot '{name}' was taken without automatic labels.")
    return snapshot


def _contents(progress: Progress, dataset: Dataset, name: str, options: Options) -> Contents:
    snapshot = chosen_snapshot(dataset, name, options)
    if snapshot is None:
        labelled = labelled_scans(dataset, options.automatic)
        if not (labelled if options.other_labels else labelled.exclude(design=None)).exists():
            raise StoppedError(f"No scan of {dataset} has a checked design yet. Label some first.")
        snapshot = snapshots.take(dataset, progress=progress, automatic=options.automatic)
    progress.log(f"Exporting {snapshot}.")
    contents = Contents(snapshot, options)
    if not contents.total:
        reasons = " They are pictures from PRADO." * bool(contents.left_out["prado_pictures"])
        raise StoppedError(f"{snapshot} has no scans that can be exported.{reasons}")
    return contents
