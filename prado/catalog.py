"""Look designs and references up."""

from django.db.models import Prefetch, Q, QuerySet

from idcurate.core import jobs
from idcurate.core.text import same_key, search_key
from prado.models import Design, Reference

MAX_SEARCH_WORDS = 12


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


def search(text: str) -> QuerySet[Design]:
    """Designs that hold every word, whatever its case and accents; matching codes come first."""
    designs = designs_with_references()
    for word in search_key(text).split()[:MAX_SEARCH_WORDS]:
        designs = designs.filter(search_text__contains=word)
    return designs.alias(by_code=Q(key__startswith=same_key(text))).order_by("-by_code", "key")


def announce_change() -> None:
    jobs.start("refresh", "Refresh suggestions after a catalog change")
