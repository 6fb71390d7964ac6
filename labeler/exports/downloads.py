"""Exports that idcurate keeps as ZIPs, and writes again when scans are erased."""

import uuid
import zipfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from idcurate.core import audit, files
from idcurate.core.errors import StoppedError
from idcurate.core.models import Event
from idcurate.core.progress import Progress
from labeler.exports import pictures
from labeler.exports.contents import Contents
from labeler.exports.options import Options
from labeler.exports.parts import contents_of
from labeler.exports.preparing import prepare
from labeler.exports.writing import Render, write
from labeler.models import Dataset, Export


def export_to_store(
    progress: Progress, dataset_id: int, snapshot: str = "", **asked: Any
) -> dict[str, int]:
    dataset, options = Dataset.objects.get(pk=dataset_id), Options(**asked)
    contents = prepare(progress, dataset, snapshot, options)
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


def delete_export(export: Export) -> None:
    export.delete()
    default_storage.delete(export.file)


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
