"""Scans that belong together: piles to work through, and groups that share a split."""

from collections.abc import Iterable

from scipy.cluster.hierarchy import DisjointSet

from idcurate.core.parallel import batched
from labeler.models import Dataset, Link, Pile


def make_pile(dataset: Dataset, title: str, scans: Iterable[int]) -> Pile:
    pile = dataset.piles.create(title=title)
    for group in batched(scans, 500):
        pile.scans.add(*dataset.scans.filter(pk__in=group).values_list("pk", flat=True))
    return pile


def kin(dataset: Dataset) -> dict[int, int]:
    """For each scan that has a document or a link, an id that all of its group share."""
    groups = DisjointSet()
    first_of: dict[int, int] = {}
    documents = dataset.scans.exclude(document=None).values_list("pk", "document")
    pairs = [(scan, first_of.setdefault(document, scan)) for scan, document in documents]
    pairs += Link.objects.filter(earlier__dataset=dataset).values_list("earlier", "later")
    for one, other in pairs:
        groups.add(one)
        groups.add(other)
        groups.merge(one, other)
    return {scan: groups[scan] for scan in groups}
