"""Start reading, on request or while the workers are idle."""

from datetime import timedelta

from idcurate.core import jobs
from idcurate.core.models import Job, User
from labeler.datasets import suggested_since
from labeler.models import Dataset, Field

TITLES = {"read_mrz": "Read zones", "read_text": "Read fields"}
# Newly labelled scans are gathered for so long.
READ_FIELDS_EVERY = timedelta(minutes=2)


def start(kind: str, dataset: Dataset, user: User | None = None) -> Job:
    return jobs.start(kind, f"{TITLES[kind]}: {dataset}", user, dataset_id=dataset.pk)


def start_what_is_due() -> None:
    if not jobs.are_idle():
        return
    for dataset in suggested_since("read_mrz"):
        start("read_mrz", dataset)
    if jobs.started_within("read_text", READ_FIELDS_EVERY):
        return
    for dataset in Dataset.objects.filter(pk__in=Field.objects.values("dataset"), archived=False):
        drawn = dataset.fields.values("reference__design")
        if dataset.scans.filter(design__in=drawn, placement=None).exists():
            start("read_text", dataset)
