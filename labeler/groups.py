"""Scans that belong together: piles to work through, and groups that share a split."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet
from scipy.cluster.hierarchy import DisjointSet

from idcurate.core.parallel import batched
from labeler.models import Dataset, Link, Pile, Zone


def make_pile(dataset: Dataset, title: str, scans: Iterable[int]) -> Pile:
    pile = dataset.piles.create(title=title)
    for group in batched(scans, 500):
        pile.scans.add(*dataset.scans.filter(pk__in=group).values_list("pk", flat=True))
    return pile


def links(dataset: Dataset) -> QuerySet[Link]:
    """Without those to a scan that has moved to another dataset."""
    # As a second join, SQLite without statistics would try every pair of the dataset's scans.
    is_here = Exists(dataset.scans.filter(pk=OuterRef("earlier")))
    return Link.objects.filter(is_here, later__dataset=dataset)


def kin(dataset: Dataset) -> dict[int, int]:
    """For each scan that has a document, a zone or a link, an id that all of its group share."""
    first_of: dict[int | str, int] = {}
    documents: list[tuple[int, int | str]] = [
        *dataset.scans.exclude(document=None).values_list("pk", "document"),
        *Zone.objects.filter(scan__dataset=dataset, digest__gt="").values_list("scan", "digest"),
    ]
    pairs = [(scan, first_of.setdefault(document, scan)) for scan, document in documents]
    return joined([*pairs, *links(dataset).values_list("earlier", "later")])


def joined(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each id in a pair, one id that stands for all that pairs connect it with."""
    groups = DisjointSet()
    for one, other in pairs:
        groups.add(one)
        groups.add(other)
        groups.merge(one, other)
    return {scan: groups[scan] for scan in groups}
