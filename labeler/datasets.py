"""Find, create and count datasets, and start their jobs."""

from collections import Counter
from typing import TypedDict

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Max, QuerySet

from idcurate.core import gates, jobs
from idcurate.core.errors import UsageError
from idcurate.core.models import Job, Role, User
from labeler.models import Dataset, State

# Job kinds that take a dataset, with their titles. A higher app registers them.
JOBS = {"suggest": "Suggest", "extract_features": "Extract features", "train": "Retrain"}


class Counts(TypedDict):
    """Excluded scans are in no other count. `labelled` counts checked labels alone."""

    scans: int
    suggested: int
    labelled: int
    automatic: int
    conflicts: int
    excluded: int


def named(name: str) -> Dataset:
    """For commands, whose user owns the data folder. No erasure runs in it until they end."""
    if dataset := Dataset.objects.filter(name=name).first():
        gates.enter(dataset.pk)
        return dataset
    names = ", ".join(Dataset.objects.values_list("name", flat=True)) or "none yet"
    raise UsageError(f"There is no dataset '{name}'. Datasets: {names}.")


@transaction.atomic
def create(name: str, admin: User | None = None) -> Dataset:
    dataset = Dataset(name=name)
    try:
        dataset.full_clean()
    except ValidationError as error:
        raise UsageError(" ".join(error.messages)) from error
    dataset.save()
    if admin:
        dataset.memberships.create(user=admin, role=Role.ADMIN)
    return dataset


def start_job(kind: str, dataset: Dataset, user: User | None = None) -> Job:
    return jobs.start(kind, f"{JOBS[kind]}: {dataset}", user, dataset_id=dataset.pk)


def suggested_since(kind: str, fewest: int = 0) -> QuerySet[Dataset]:
    """Those whose scans were suggested for after the last job of this kind was started."""
    last = Job.objects.filter(kind=kind).aggregate(pk=Max("pk", default=0))["pk"]
    since = Job.objects.filter(
        pk__gt=last, kind="suggest", state=Job.State.DONE, result__suggested__gte=fewest
    )
    ids = {arguments["dataset_id"] for arguments in since.values_list("arguments", flat=True)}
    return Dataset.objects.filter(pk__in=ids, archived=False)


def counts(dataset: Dataset) -> Counts:
    by_state = Counter(dict(dataset.scans.values_list("state").annotate(n=Count("*")).order_by()))
    included = dataset.scans.filter(state__in=by_state.keys() - {State.EXCLUDED})
    scans = by_state.total() - by_state[State.EXCLUDED]
    return {
        "scans": scans,
        "suggested": scans - included.filter(probability=None).count(),
        "labelled": by_state[State.LABELLED],
        "automatic": by_state[State.AUTOMATIC],
        "conflicts": by_state[State.CONFLICT],
        "excluded": by_state[State.EXCLUDED],
    }
