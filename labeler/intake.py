"""Bring pictures into a dataset."""

import hashlib
import os
import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import Max

from idcurate.core import files, gates, jobs, queues, uploads
from idcurate.core.errors import BadFileError, Failure
from idcurate.core.inputs import Batch, InputFile
from idcurate.core.models import Job
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler import imported_labels
from labeler.datasets import start_job
from labeler.filenames import Imported
from labeler.models import Dataset, Scan, Source, SourceName
from labeler.models.scans import AS_IMPORTED


class ScanImport(TypedDict):
    added: int
    duplicates: int
    skipped: int
    labelled: int
    failed: list[Failure]


@dataclass(frozen=True)
class _Stored:
    name: str
    sha256: str
    file: str
    page_sizes: dict[int, tuple[int, int]]


def import_scans(
    progress: Progress,
    dataset: Dataset,
    batch: Batch,
    *,
    labels: InputFile | None = None,
    labels_from_folders: bool = False,
    is_upload: bool = False,
) -> ScanImport:
    """`added` and `duplicates` count scans. Suggestions follow in the background.

    An upload has no way to name its labels file, so it is known by its name or content.
    """
    locate: Callable[[str], str] = str if is_upload else os.path.abspath
    counts = ScanImport(added=0, duplicates=0, skipped=0, labelled=0, failed=[])
    imported: list[Imported] = []
    tables = [labels] if labels else []
    gates.enter(dataset.pk)
    last_scan = Scan.objects.aggregate(pk=Max("pk", default=0))["pk"]
    rewritten = set(dataset.sources.exclude(AS_IMPORTED).values_list("sha256", flat=True))
    stored = batch.map(partial(_store, dataset.folder, is_upload, rewritten))
    try:
        for group in batched(progress.track("Reading scans", stored, batch.size), 50):
            added = _add(dataset, [each for each in group if isinstance(each, _Stored)], counts)
            imported += [Imported(name, source_id, locate(name)) for name, source_id in added]
            tables += [each for each in group if isinstance(each, InputFile)]
            counts["failed"] += [each for each in group if isinstance(each, dict)]
            counts["skipped"] += group.count(None)
        importer = imported_labels.Importer(progress, dataset, imported, counts["failed"])
        if labels_from_folders:
            importer.from_folders()
        for table in tables:
            importer.from_table(table, posixpath.dirname(locate(table.name)))
        counts["labelled"] = importer.labelled
    finally:  # scans that went in before a cancel need suggestions too
        if counts["added"] and jobs.in_queue(queues.MAIN).filter(state=Job.State.RUNNING).exists():
            title = f"Suggest for new scans: {dataset}"
            jobs.start("suggest_new", title, dataset_id=dataset.pk, after=last_scan)
        if imported or tables:
            start_job("suggest", dataset)
    return counts


def import_upload(
    progress: Progress, upload_id: str, dataset_id: int, labels_from_folders: bool
) -> dict[str, Any]:
    importer = partial(
        import_scans,
        progress,
        Dataset.objects.get(pk=dataset_id),
        labels_from_folders=labels_from_folders,
        is_upload=True,
    )
    return uploads.consume(upload_id, importer)


def _store(
    folder: str, is_upload: bool, rewritten: set[str], file: InputFile
) -> _Stored | InputFile | Failure | None:
    if is_upload and imported_labels.is_labels_file(file):
        return file
    try:
        pictures = file.pictures()
        for picture in pictures:
            picture.gray(64)  # a sound header says nothing of the rest
    except BadFileError as error:
        return {"file": file.name, "reason": str(error)}
    if not pictures:
        return None
    sha256 = hashlib.sha256(file.data).hexdigest()
    # The copy that is kept lacks an erased page, which must not come back.
    name = "" if sha256 in rewritten else files.write_once(f"{folder}/sources", sha256, file.data)
    return _Stored(file.name, sha256, name, {picture.page: picture.size for picture in pictures})


@transaction.atomic
def _add(dataset: Dataset, group: list[_Stored], counts: ScanImport) -> list[tuple[str, int]]:
    known = dataset.sources.filter(sha256__in=[each.sha256 for each in group])
    sources = {source.sha256: source for source in known}
    new = {each.sha256: each for each in group if each.sha256 not in sources}
    created = Source.objects.bulk_create(
        Source(dataset=dataset, sha256=each.sha256, file=each.file) for each in new.values()
    )
    sources |= {source.sha256: source for source in created}
    scans = Scan.objects.bulk_create(
        Scan(dataset=dataset, source=source, page=page, width=width, height=height)
        for source in created
        for page, (width, height) in new[source.sha256].page_sizes.items()
    )
    SourceName.objects.bulk_create(
        (SourceName(source=sources[each.sha256], name=each.name) for each in group),
        ignore_conflicts=True,
    )
    counts["added"] += len(scans)
    counts["duplicates"] += sum(len(each.page_sizes) for each in group) - len(scans)
    return [(each.name, sources[each.sha256].pk) for each in group]
