"""Look designs and references up."""

from django.db.models import Prefetch, Q, QuerySet

from idcurate.core import jobs
from idcurate.core.text import same_key, search_key
from prado.models import Design, Reference

MAX_SEARCH_WORDS = 12


def references_for(dataset_id: int | None) -> QuerySet[Reference]:
    """The shared references, and those private to this dataset."""
    return Reference.objects.filter(Q(private_to=None) | Q(private_to=dataset_id))


def designs_with_references() -> QuerySet[Design]:
    return Design.objects.prefetch_related(Prefetch("references", references_for(None)))


def find_design(code: str) -> Design | None:
    return Design.objects.filter(key=same_key(code)).first()


def search(text: str) -> QuerySet[Design]:
    """Designs that hold every word, whatever its case and accents; matching codes come first."""
    designs = designs_with_references()
    for word in search_key(text).split()[:MAX_SEARCH_WORDS]:
        designs = designs.filter(search_text__contains=word)
    return designs.alias(by_code=Q(key__startswith=same_key(text))).order_by("-by_code", "key")


def announce_change() -> None:
    jobs.start("refresh", "Refresh suggestions after a catalog change")
