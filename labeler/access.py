"""Who may see and do what. An outsider gets 404, and so does not learn what exists."""

from dataclasses import dataclass
from functools import cache

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404

from idcurate.core.models import Role, User
from idcurate.core.prepared import Row, prepared
from labeler.models import Dataset, Membership, Scan
from labeler.models.scans import scans_by_id

LARGEST_ID = 2**62


@dataclass(frozen=True)
class Seat:
    """A user's place in a dataset."""

    user: User
    dataset: Dataset
    role: str

    @property
    def is_reviewer(self) -> bool:
        return self.role in _at_least(Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    def require_unarchived(self) -> None:
        if self.dataset.archived:
            raise PermissionDenied("The dataset is archived.")

    @property
    def listed(self) -> Q:
        """Annotators could look the answers to gold scans up, so their lists lack those."""
        return Q() if self.is_reviewer else Q(is_gold=False)

    def listed_scans(self) -> QuerySet[Scan]:
        return self.dataset.scans.filter(self.listed)


def visible_to(user: User, role: Role = Role.ANNOTATOR) -> QuerySet[Dataset]:
    """The datasets in which the user has this role or a higher one."""
    if user.is_superuser:
        return Dataset.objects.all()
    return Dataset.objects.filter(memberships__user=user, memberships__role__in=_at_least(role))


def seat_in(user: User, name: str, role: Role = Role.ANNOTATOR) -> Seat:
    return _seat(user, _found(_datasets_named(name)), role)


def dataset_for(user: User, name: str, role: Role = Role.ANNOTATOR) -> Dataset:
    return seat_in(user, name, role).dataset


def scan_for(user: User, pk: int, role: Role = Role.ANNOTATOR) -> tuple[Seat, Scan]:
    scan = _found(scans_by_id([pk]) if abs(pk) <= LARGEST_ID else [])
    scan.dataset = _found(_datasets_by_id(scan.dataset_id))
    return _seat(user, scan.dataset, role), scan


def _seat(user: User, dataset: Dataset, needed: Role) -> Seat:
    [held] = [Role.ADMIN.value] if user.is_superuser else _found(_roles(user.pk, dataset.pk))
    if held not in _at_least(needed):
        raise PermissionDenied(f"This needs the role {needed} in the dataset.")
    return Seat(user, dataset, held)


def _found(rows: list[Row]) -> Row:
    if not rows:
        raise Http404
    return rows[0]


@cache
def _at_least(role: Role) -> list[str]:
    return Role.values[Role.values.index(role) :]


@prepared
def _datasets_named(name: str) -> QuerySet[Dataset]:
    return Dataset.objects.filter(name=name)


@prepared
def _datasets_by_id(pk: int) -> QuerySet[Dataset]:
    return Dataset.objects.filter(pk=pk)


@prepared
def _roles(user_id: int, dataset_id: int) -> QuerySet[Membership, tuple[str]]:
    return Membership.objects.filter(user=user_id, dataset=dataset_id).values_list("role")
