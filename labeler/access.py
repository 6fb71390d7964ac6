"""Who may see and do what. An outsider gets 404, and so does not learn what exists."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404

from idcurate.core.models import Role, User
from labeler.models import Dataset, Membership, Scan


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

    def listed_scans(self) -> QuerySet[Scan]:
        """Annotators could look the answers to gold scans up, so theirs lacks those."""
        scans = self.dataset.scans.all()
        return scans if self.is_reviewer else scans.filter(is_gold=False)


def visible_to(user: User, role: Role = Role.ANNOTATOR) -> QuerySet[Dataset]:
    """The datasets in which the user has this role or a higher one."""
    if user.is_superuser:
        return Dataset.objects.all()
    return Dataset.objects.filter(memberships__user=user, memberships__role__in=_at_least(role))


def seat_in(user: User, name: str, role: Role = Role.ANNOTATOR) -> Seat:
    dataset = Dataset.objects.annotate(held=_role_of(user, "pk")).filter(name=name).first()
    if dataset is None:
        raise Http404
    return _seat(user, dataset, dataset.held, role)


def dataset_for(user: User, name: str, role: Role = Role.ANNOTATOR) -> Dataset:
    return seat_in(user, name, role).dataset


def scan_for(user: User, pk: int, role: Role = Role.ANNOTATOR) -> tuple[Seat, Scan]:
    scans = Scan.objects.select_related("dataset", "source").annotate(
        held=_role_of(user, "dataset")
    )
    scan = scans.filter(pk=pk).first()
    if scan is None:
        raise Http404
    return _seat(user, scan.dataset, scan.held, role), scan


def _seat(user: User, dataset: Dataset, held: str | None, needed: Role) -> Seat:
    held = Role.ADMIN if user.is_superuser else held
    if held is None:
        raise Http404
    if held not in _at_least(needed):
        raise PermissionDenied(f"This needs the role {needed} in the dataset.")
    return Seat(user, dataset, held)


def _role_of(user: User, dataset_field: str) -> Subquery:
    return Subquery(
        Membership.objects.filter(user=user, dataset=OuterRef(dataset_field)).values("role")
    )


def _at_least(role: Role) -> list[str]:
    return Role.values[Role.values.index(role) :]
