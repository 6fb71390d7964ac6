"""Hand each unlabelled scan to one person at a time."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from idcurate.core.models import User
from labeler.models import Dataset, Scan

LEASE = timedelta(minutes=15)


def lease_next(dataset: Dataset, user: User) -> int | None:
    """The id of a scan that nobody else holds. Asking again gives another, to fetch ahead."""
    now = timezone.now()
    free = Scan.objects.filter(Q(lease_ends=None) | Q(lease_ends__lt=now), label=None)
    first = free.filter(dataset=dataset).order_by("pk").values_list("pk", flat=True)
    while (scan_id := first.first()) is not None:
        if free.filter(pk=scan_id).update(leased_to=user, lease_ends=now + LEASE):
            return scan_id
    return None


def release(dataset: Dataset, user: User) -> None:
    dataset.scans.filter(label=None, leased_to=user).update(leased_to=None, lease_ends=None)
