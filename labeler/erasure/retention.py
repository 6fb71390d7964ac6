"""Erase scans that were imported longer ago than their dataset may keep them."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from idcurate.core import jobs
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress
from labeler.erasure import erasing
from labeler.models import Dataset, Erasure, Scan

# An erasure makes the dataset's jobs start again, so expired scans are gathered for a while.
EXPIRE_EVERY, RETRY_AFTER = timedelta(days=1), timedelta(hours=1)


def older_than(days: int, dataset: Dataset) -> QuerySet[Scan]:
    old = dataset.sources.filter(imported__lt=timezone.now() - timedelta(days=days))
    return Scan.objects.filter(source__in=old)


def expire(progress: Progress) -> list[Erasure]:
    ordered = []
    for dataset, scans in _expired().items():
        try:
            ids = scans.values_list("pk", flat=True)
            ordered.append(erasing.order(progress, ids, Erasure.Reason.RETENTION))
        except StoppedError as error:
            progress.log(f"{dataset} keeps its expired scans. {error}")
    erasing.carry_out_all(progress)
    return ordered


def expire_job(progress: Progress) -> dict[str, int]:
    return {"scans": sum(len(erasure.marks) for erasure in expire(progress))}


def start_what_is_due() -> None:
    if not jobs.started_within("expire", EXPIRE_EVERY) and _expired():
        jobs.start("expire", "Erase expired scans")
    # One that was cancelled, failed or killed.
    left = Erasure.objects.filter(finished=None, created__lt=timezone.now() - RETRY_AFTER)
    if left.exists() and not jobs.started_within("erase", RETRY_AFTER):
        erasing.start(None)


def _expired() -> dict[Dataset, QuerySet[Scan]]:
    limited = Dataset.objects.filter(legal_hold=False).exclude(retention_days=None)
    found = {each: older_than(each.retention_days or 0, each) for each in limited}
    return {dataset: scans for dataset, scans in found.items() if scans.exists()}
