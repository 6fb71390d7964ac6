"""Look designs and references up."""

from django.db.models import Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404

from idcurate.core import jobs
from idcurate.core.errors import UsageError
from idcurate.core.text import same_key
from prado.models import Design, Reference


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


def designs_with_references() -> QuerySet[Design]:
    return Design.objects.prefetch_related(Prefetch("references", shared_references()))


def find_design(code: str) -> Design | None:
    """It may be an alias; see `Design.resolved`."""
    return Design.objects.filter(key=same_key(code)).first()


def named(code: str) -> Design:
    if design := find_design(code):
        return design
    raise UsageError(f"The catalog has no design '{code}'.")


def design_or_404(code: str) -> Design:
    return get_object_or_404(designs_with_references(), key=same_key(code))


def announce_change() -> None:
    jobs.start("refresh", "Refresh suggestions after a catalog change")
