"""Change many scans at once, in short transactions."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from idcurate.core.parallel import batched
from labeler.models import Dataset, Scan, State
from labeler.promotion import demote
from labeler.resolution import histories, settle


def exclude(scans: QuerySet[Scan]) -> int:
    """Out of queues, counts, training and exports. They keep their labels."""
    for promoted in scans.exclude(promoted_to=None):
        demote(promoted)
    return sum(group.update(state=State.EXCLUDED) for group in _groups(scans))


def set_aside(scan_id: int, reason: str) -> None:
    """Restoring it gives it another chance."""
    scan = Scan.objects.filter(pk=scan_id)
    scan.update(set_aside=reason)
    exclude(scan)


def restore(scans: QuerySet[Scan]) -> int:
    restored = 0
    for group in _groups(scans.filter(state=State.EXCLUDED)):
        with transaction.atomic():
            group.update(set_aside="")
            undecided = list(
                group.filter(label=None, opinions_wanted__gt=1).values_list("pk", flat=True)
            )
            restored += group.filter(label=None).update(state=State.OPEN)
            restored += group.filter(label__checked=True).update(state=State.LABELLED)
            restored += group.filter(label__checked=False).update(state=State.AUTOMATIC)
            _settle_again(Scan.objects.filter(pk__in=undecided))
    return restored


def shrink_overlap(dataset: Dataset) -> None:
    """Scans that wait for a second opinion which is no longer wanted take the first."""
    waiting = dataset.scans.filter(
        state=State.OPEN, opinions_wanted__gt=1, lot__gte=dataset.overlap
    )
    for group in _groups(waiting, 50):
        with transaction.atomic():
            group.filter(state=State.OPEN).update(opinions_wanted=1)
            _settle_again(group)


def _settle_again(scans: QuerySet[Scan]) -> None:
    locked = list(scans.select_for_update())
    settle(locked, histories(locked))


def _groups(scans: QuerySet[Scan], size: int = 500) -> Iterator[QuerySet[Scan]]:
    for ids in batched(list(scans.values_list("pk", flat=True)), size):
        yield Scan.objects.filter(pk__in=ids)
