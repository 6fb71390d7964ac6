"""Look designs and references up."""

from django.db.models import Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404

from idcurate.core import jobs
from idcurate.core.errors import UsageError
from idcurate.core.prepared import prepared
from prado.models import Design, Reference
from prado.models.designs import design_key


def references_for(dataset_id: int | None) -> QuerySet[Reference]:
    """Those that methods use: the shared ones, and those private to this dataset."""
    visible = Q(private_to=None) | Q(private_to=dataset_id)
    return Reference.objects.filter(visible, design__retired=False)


def shared_references() -> QuerySet[Reference]:
    return Reference.objects.filter(private_to=None)


def redirects() -> dict[int, int | None]:
    """What each merged design stands for now, and None where that is a retired one."""
    gone = Design.objects.filter(Q(retired=True) | Q(merged_into__isnull=False))
    targets = {design.pk: design.resolved() for design in gone.select_related("merged_into")}
    return {pk: None if target.retired else target.pk for pk, target in targets.items()}


def designs_for(dataset_id: int | None) -> QuerySet[Design]:
    """The catalog's, and those private to this dataset."""
    return Design.objects.filter(Q(private_to=None) | Q(private_to=dataset_id))


def shown_references(dataset_id: int | None) -> QuerySet[Reference]:
    """The shared ones, and those of the dataset's private designs, which have no others."""
    if dataset_id is None:
        return shared_references()
    return Reference.objects.filter(Q(private_to=None) | Q(design__private_to=dataset_id))


def designs_with_references(dataset_id: int | None = None) -> QuerySet[Design]:
    references = Prefetch("references", shown_references(dataset_id))
    return designs_for(dataset_id).prefetch_related(references)


def find_design(code: str, dataset_id: int | None = None) -> Design | None:
    """The dataset's own comes first. It may be an alias; see `Design.resolved`."""
    found = _designs_keyed(design_key(code), design_key(code, dataset_id), dataset_id)
    return found[-1] if found else None


@prepared
def _designs_keyed(shared: str, own: str, dataset_id: int | None) -> QuerySet[Design]:
    return designs_for(dataset_id).filter(key__in=[shared, own]).order_by("key")


def named(code: str, dataset_id: int | None = None) -> Design:
    if design := find_design(code, dataset_id):
        return design
    raise missing(code)


def missing(code: str) -> UsageError:
    return UsageError(f"The catalog has no design '{code}'.")


def design_or_404(code: str) -> Design:
    return get_object_or_404(designs_with_references(), key=design_key(code))


def announce_change() -> None:
    jobs.start("refresh", "Refresh suggestions after a catalog change")
