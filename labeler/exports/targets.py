"""Where an export goes: a folder that the user names, or a ZIP to download. Whole or not at all."""

import hashlib
import os
import shutil
import tempfile
import uuid
import zipfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from idcurate.core import audit, files, jobs, locks
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Event
from idcurate.core.places import Place
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.exports import pictures
from labeler.exports.contents import Contents
from labeler.exports.options import Options
from labeler.exports.parts import contents_of
from labeler.exports.tables import MANIFEST
from labeler.exports.writing import Render, made, write
from labeler.freezing import labelled_scans
from labeler.models import Dataset, Export, Snapshot

PARTIAL = "unfinished-idcurate-export-"


def export_to_folder(
    progress: Progress, dataset: Dataset, snapshot: str, options: Options, folder: Path
) -> dict[str, int]:
    """Without a snapshot's name, the dataset as it is now."""
    folder = folder.resolve()
    # Or a second export would take this one's unfinished files for those of a killed one.
    with locks.exclusively(lock_of(folder)):
        for left_by_a_kill in folder.glob(f"{PARTIAL}*"):
            shutil.rmtree(left_by_a_kill)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(f"{folder} is not an empty folder. Name a new one.")
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            # Inside the folder, which may be a mount point or the only place open to the user.
            with tempfile.TemporaryDirectory(dir=folder, prefix=PARTIAL) as temporary:
                draft = Path(temporary)
                counts = write_for_others(progress, dataset, snapshot, options, draft, folder)
                for path in sorted(draft.iterdir(), key=lambda path: path.name == MANIFEST):
                    path.rename(folder / path.name)
        finally:
            if is_new and not any(folder.iterdir()):
                folder.rmdir()
    return counts


def lock_of(target: Place) -> str:
    return f"export-{hashlib.sha256(os.fsencode(str(target))).hexdigest()[:16]}"


def write_for_others(
    progress: Progress, dataset: Dataset, snapshot: str, options: Options, draft: Path, to: Place
) -> dict[str, int]:
    """Into `draft`, noting where it is to go, since no erasure reaches it there."""
    contents = _contents(progress, dataset, snapshot, options)
    counts = write(
        progress, contents, draft, lambda name, data: made(draft / name).write_bytes(data)
    )
    where = {"snapshot": contents.snapshot.pk, "path": str(to)}
    audit.record(Event.Action.EXPORT, progress, dataset.pk, **where)
    return counts


def export_to_store(
    progress: Progress, dataset_id: int, snapshot: str = "", **asked: Any
) -> dict[str, int]:
    dataset, options = Dataset.objects.get(pk=dataset_id), Options(**asked)
    contents = _contents(progress, dataset, snapshot, options)
    export = Export(dataset=dataset, snapshot=contents.snapshot, options=asdict(options))
    _pack(progress, export, contents, pictures.rendered)
    audit.record(Event.Action.EXPORT, progress, dataset.pk, **about(export))
    return {"export": export.pk, **export.counts}


def remake_without_erased(progress: Progress, dataset_ids: list[int], stale: set[int]) -> int:
    """Also those with a `stale` picture. Returns how many. The old files become orphans."""
    remade = 0
    for export in Export.objects.filter(dataset__in=dataset_ids):
        contents = contents_of(export.snapshot, Options(**export.options))
        is_current = contents.left_out["erased"] == export.counts.get("erased", 0)
        if is_current and not (stale and stale & {*contents.items.values_list("scan", flat=True)}):
            continue
        remade += 1
        try:
            if not contents.total:
                raise StoppedError
            with default_storage.open(export.file) as file, zipfile.ZipFile(file) as earlier:
                _pack(progress, export, contents, partial(pictures.reused, earlier, stale))
        except (StoppedError, OSError, zipfile.BadZipFile):  # the erasure comes first
            progress.log(f"{export} is deleted: it is empty now, or cannot be written again.")
            export.delete()
    return remade


def about(export: Export) -> dict[str, int]:
    return {"export": export.pk, "snapshot": export.snapshot_id}


def _pack(progress: Progress, export: Export, contents: Contents, render: Render) -> None:
    export.file = f"{export.dataset.folder}/exports/{uuid.uuid4()}.zip"
    with files.scratch_folder() as scratch:
        texts = scratch / "texts"
        with zipfile.ZipFile(scratch / "export.zip", "w") as archive:
            export.counts = write(progress, contents, texts, archive.writestr, render)
            progress.update("Packing", 0, None)
            for path in sorted(filter(Path.is_file, texts.rglob("*"))):
                archive.write(path, path.relative_to(texts), zipfile.ZIP_DEFLATED, compresslevel=1)
        progress.update("Storing", 0, None)  # the last chance to cancel
        files.store(export.file, scratch / "export.zip")
    try:
        export.size, export.sha256 = default_storage.size(export.file), files.sha256_of(export.file)
        export.save()
    except Exception:  # no row would ever lead to the file
        default_storage.delete(export.file)
        raise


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
    if options.pictures == "redacted":
        jobs.run_now("place_fields", progress, dataset_id=dataset.pk)
    contents = contents_of(snapshot, options)
    if not contents.total:
        reasons = " They are pictures from PRADO." * bool(contents.left_out["prado_pictures"])
        reasons += " Draw fields on the Text tab." * (options.pictures == "redacted")
        reasons += " No field's text is checked yet." * (options.format == "text")
        raise StoppedError(f"{snapshot} has no scans that can be exported.{reasons}")
    return contents
