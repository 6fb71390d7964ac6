"""Find and create datasets, and decide who may see them."""

from typing import TypedDict

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from idcurate.core import jobs
from idcurate.core.errors import UsageError
from idcurate.core.models import Job, Role, User
from labeler.models import Dataset, Scan

# Job kinds that take a dataset, with their titles. A higher app registers them.
JOBS = {"suggest": "Suggest", "extract_features": "Extract features", "train": "Retrain"}


class Counts(TypedDict):
    scans: int
    suggested: int
    labelled: int


def visible_to(user: User, role: Role = Role.ANNOTATOR) -> QuerySet[Dataset]:
    """The datasets in which the user has this role or a higher one."""
    if user.is_superuser:
        return Dataset.objects.all()
    roles = Role.values[Role.values.index(role) :]
    return Dataset.objects.filter(memberships__user=user, memberships__role__in=roles)


def has_role(user: User, dataset_id: int, role: Role) -> bool:
    return visible_to(user, role).filter(pk=dataset_id).exists()


def dataset_for(user: User, name: str, role: Role = Role.ANNOTATOR) -> Dataset:
    """An outsider gets 404, and so does not learn that the dataset exists."""
    dataset = get_object_or_404(visible_to(user), name=name)
    _require(user, dataset.pk, role)
    return dataset


def scan_for(user: User, pk: int, role: Role = Role.ANNOTATOR) -> Scan:
    scans = Scan.objects.filter(dataset__in=visible_to(user)).select_related("source")
    scan = get_object_or_404(scans, pk=pk)
    _require(user, scan.dataset_id, role)
    return scan


def named(name: str) -> Dataset:
    """For commands, whose user owns the data folder."""
    if dataset := Dataset.objects.filter(name=name).first():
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


def counts(dataset: Dataset) -> Counts:
    # Three counts that each read one index are quicker than one that reads the table.
    scans = dataset.scans.count()
    return {
        "scans": scans,
        "suggested": dataset.scans.filter(probability__isnull=False).count(),
        "labelled": scans - dataset.scans.filter(label=None).count(),
    }


def _require(user: User, dataset_id: int, role: Role) -> None:
    if role != Role.ANNOTATOR and not has_role(user, dataset_id, role):
        raise PermissionDenied(f"This needs the role {role} in the dataset.")
