"""Hand each scan to one person at a time, one by one or by the screenful."""

import random
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.expressions import Combinable
from django.utils import timezone

from idcurate.core.sqlite import expendable
from labeler.access import Seat
from labeler.filters import filtered
from labeler.models import Pile, Scan, State
from labeler.resolution import uncancelled

LEASE = timedelta(minutes=15)
# What to sort by, and which scans have no place in that order and so come last.
ORDERS = {
    "imported": (["pk"], Q()),
    "design": (["suggested_id", "probability"], Q(suggested=None)),
    "unsure": (["probability"], Q(probability=None)),
    "random": (["lot"], Q()),
}
# Filters that only labelled scans can meet.
ABOUT_LABELS = {"label", "person", "since", "until"}

Filters = Mapping[str, Any]


def lease_next(seat: Seat, filters: Filters, order: str = "imported", after: int = 0) -> int | None:
    """The id of a scan that nobody else holds. Asking again gives another, to fetch ahead.

    Where scans stay in their filter once they are seen, they go by id, from `after` on.
    """
    seat.require_unarchived()
    if not _drains(filters):
        scans = filtered(seat.listed_scans(), filters)
        return _lease_first([scans.filter(pk__gt=after).order_by("pk")], seat)
    candidates = list(_in_order(to_do(seat, filters), order))
    # Only among real work: gold scans left over at the end would give themselves away.
    if _gold_due(seat, filters, 1) and any(_free(each).exists() for each in candidates):
        candidates.insert(0, _gold(seat))
    return _lease_first(candidates, seat)


def lease_screenful(
    seat: Seat, filters: Filters, size: int, after: int = 0
) -> tuple[int, list[Scan]]:
    """A design's id, and scans to confirm as that design, the doubtful first.

    The design is the first, by id from `after` on and then round again, that has any left.
    """
    seat.require_unarchived()
    scans = _for_grids(seat, filters).order_by("offered", "probability")
    for start in dict.fromkeys([after, 0]):
        while (
            design := _free(scans)
            .filter(offered__gte=start)
            .values_list("offered", flat=True)
            .first()
        ):
            due = _gold_due(seat, filters, size)
            gold = _lease(_gold(seat).filter(suggested=design), seat, due) if due else []
            if leased := gold + _lease(scans.filter(offered=design), seat, size - len(gold)):
                found = Scan.objects.filter(pk__in=leased)
                return design, sorted(
                    found, key=lambda scan: (scan.suggested_id == design, scan.probability or 0)
                )
    return 0, []


def waiting_by_design(seat: Seat, filters: Filters) -> dict[int, int]:
    """For each design's id, how many scans wait in its grids."""
    scans = _for_grids(seat, filters).filter(offered__isnull=False)
    return dict(scans.values_list("offered").annotate(Count("pk")).order_by())


def to_do(seat: Seat, filters: Filters) -> QuerySet[Scan]:
    """The scans of a filter that still wait for this person.

    A pile's scans wait, whatever their label, until somebody labels them after the pile was made.
    """
    if "pile" not in filters:
        state = filters.get("state", State.OPEN)
        return _new_to(seat, filtered(seat.listed_scans(), {**filters, "state": state}))
    made = Subquery(Pile.objects.filter(pk=filters["pile"]).values("created"))
    given = uncancelled().filter(scan=OuterRef("pk"), user__isnull=False, is_trial=False)
    is_open = Q(state=State.OPEN)
    return filtered(seat.listed_scans(), filters).filter(
        (is_open & ~Exists(given.filter(user=seat.user)))
        | (~is_open & ~Exists(given.filter(created__gte=made)))
    )


def hold(seat: Seat, scan_ids: list[int]) -> None:
    ends = timezone.now() + LEASE
    Scan.objects.filter(pk__in=scan_ids).update(leased_to=seat.user, lease_ends=ends)


def release(seat: Seat) -> None:
    held = list(Scan.objects.filter(leased_to=seat.user).values_list("pk", "dataset"))
    ours = [pk for pk, dataset_id in held if dataset_id == seat.dataset.pk]
    Scan.objects.filter(pk__in=ours, leased_to=seat.user).update(leased_to=None, lease_ends=None)


def _gold_due(seat: Seat, filters: Filters, scans: int) -> int:
    if filters or seat.is_reviewer:
        return 0
    return sum(random.random() < seat.dataset.gold_share for _ in range(scans))


def _gold(seat: Seat) -> QuerySet[Scan]:
    gold = seat.dataset.scans.filter(is_gold=True).exclude(state=State.EXCLUDED)
    return _new_to(seat, gold).order_by("pk")


def _drains(filters: Filters) -> bool:
    """Whether a scan leaves this queue by being labelled."""
    state = filters.get("state", None if filters.keys() & ABOUT_LABELS else State.OPEN)
    return "pile" in filters or state in (State.OPEN, State.AUTOMATIC)


def _for_grids(seat: Seat, filters: Filters) -> QuerySet[Scan]:
    """With the design that each is `offered` as: its label's, or else the suggested one."""
    if "pile" in filters:
        scans = to_do(seat, filters).exclude(state=State.CONFLICT)
        offered: Combinable = Case(When(label=None, then="suggested"), default="design")
    elif filters.get("state") == State.AUTOMATIC:
        scans, offered = to_do(seat, filters), F("design")
    else:
        scans, offered = to_do(seat, {**filters, "state": State.OPEN}), F("suggested")
    return scans.filter(is_odd=False).annotate(offered=offered)


def _new_to(seat: Seat, scans: QuerySet[Scan]) -> QuerySet[Scan]:
    """With overlap, an open scan may have this person's opinion already."""
    answered = Exists(uncancelled().filter(scan=OuterRef("pk"), user=seat.user))
    return scans.filter(Q(version=0) | ~answered)


def _in_order(scans: QuerySet[Scan], order: str) -> Iterator[QuerySet[Scan]]:
    columns, last = ORDERS[order]
    yield scans.exclude(last).order_by(*columns) if last else scans.order_by(*columns)
    if last:
        yield scans.filter(last).order_by(*columns)


def _free(scans: QuerySet[Scan]) -> QuerySet[Scan]:
    return scans.filter(Q(lease_ends=None) | Q(lease_ends__lt=timezone.now()))


def _lease_first(candidates: list[QuerySet[Scan]], seat: Seat) -> int | None:
    return next((leased[0] for scans in candidates if (leased := _lease(scans, seat, 1))), None)


def _lease(scans: QuerySet[Scan], seat: Seat, count: int) -> list[int]:
    """The search may be slow, so it takes no lock. Who then takes a scan first has it."""
    # Some to spare, so that losing the first to someone who asked at once needs no new search.
    while found := dict(_free(scans).values_list("pk", "version")[: 3 * count]):
        still_free = _free(Scan.objects.select_for_update().filter(pk__in=found))
        with expendable():
            now = dict(still_free.values_list("pk", "version"))
            won = [pk for pk, version in found.items() if now.get(pk) == version][:count]
            hold(seat, won)
        if won:
            return won
    return []
