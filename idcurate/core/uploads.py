"""Files sent through the API wait here until a job has imported them."""

import uuid
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from idcurate.core import files, jobs
from idcurate.core.errors import UsageError
from idcurate.core.inputs import Batch, Root
from idcurate.core.models import Job, Upload, UploadPart

KEPT_FOR = timedelta(days=1)


def add_files(upload: Upload, named: Iterable[tuple[str, UploadedFile[bytes]]]) -> None:
    _check_open(upload)
    UploadPart.objects.bulk_create(
        UploadPart(
            upload=upload,
            name=name,
            file=default_storage.save(f"uploads/{upload.pk}/{uuid.uuid4()}", file),
        )
        for name, file in named
    )


@transaction.atomic
def start_import(upload: Upload, kind: str, title: str, **arguments: Any) -> Job:
    upload.refresh_from_db()
    _check_open(upload)
    upload.job = jobs.start(kind, title, upload.owner, upload_id=str(upload.pk), **arguments)
    upload.save()
    return upload.job


def consume(upload_id: str, importer: Callable[[Batch], Mapping[str, Any]]) -> dict[str, Any]:
    """Import the files and drop them. Failures name files, so they stay out of the job's row."""
    upload = Upload.objects.get(pk=upload_id)
    parts = upload.parts.order_by("name", "pk")
    result = importer(Batch(Root(p.name, partial(default_storage.open, p.file)) for p in parts))
    upload.failed = result["failed"]
    upload.save()
    parts.delete()
    files.delete_folder(f"uploads/{upload.pk}")
    return {**result, "failed": len(upload.failed)}


def discard_old() -> None:
    discard(Upload.objects.filter(created__lt=timezone.now() - KEPT_FOR))


def discard(uploads: QuerySet[Upload]) -> None:
    """But for those that are still to be imported."""
    for upload in uploads.exclude(job__state__in=jobs.UNFINISHED):
        files.delete_folder(f"uploads/{upload.pk}")
        upload.delete()


def _check_open(upload: Upload) -> None:
    if upload.job_id:
        raise UsageError("This upload has been imported already. Start a new one.")
