"""Hand each scan to one person at a time, one by one or by the screenful."""

import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.utils import timezone

from idcurate.core.database import expendable
from idcurate.core.prepared import Update, prepared, prepared_update
from labeler.access import Seat
from labeler.filters import condition_of
from labeler.models import Pile, Scan, State
from labeler.models.scans import scans_by_id
from labeler.resolution import uncancelled

LEASE = timedelta(minutes=15)
# What to sort by, and which scans have no place in that order and so come last.
ORDERS = {
    "imported": (("pk",), Q()),
    "design": (("suggested_id", "probability"), Q(suggested=None)),
    "unsure": (("probability",), Q(probability=None)),
    "random": (("lot",), Q()),
}
# Filters that only labelled scans can meet.
ABOUT_LABELS = {"label", "person", "since", "until"}
GOLD = Q(is_gold=True) & ~Q(state=State.EXCLUDED)
SUGGESTED = F("suggested")

Filters = Mapping[str, Any]


@dataclass(frozen=True)
class _Pool:
    """Scans to lease from, described so that equal pools share their compiled queries."""

    seat: Seat
    condition: Q
    # Whether a scan leaves it by being labelled.
    drains: bool = True
    pile: int | None = None
    order: tuple[str, ...] = ("pk",)
    # The design that a grid offers a scan as.
    offered: F | Case = SUGGESTED

    def scans(self) -> QuerySet[Scan]:
        scans = Scan.objects.filter(self.condition, dataset=self.seat.dataset)
        scans = scans.annotate(offered=self.offered).order_by(*self.order)
        if not self.drains:
            return scans
        given = uncancelled().filter(scan=OuterRef("pk"), user__isnull=False)
        # With overlap, an open scan may have this person's opinion already.
        is_new = Q(version=0) | ~Exists(given.filter(user=self.seat.user))
        if self.pile is None:
            return scans.filter(is_new)
        made = Subquery(Pile.objects.filter(pk=self.pile).values("created"))
        seen = Exists(given.filter(created__gte=made, is_trial=False))
        is_open = Q(state=State.OPEN)
        return scans.filter((is_open & is_new) | (~is_open & ~seen))

    def where(self, condition: Q, **changes: Any) -> "_Pool":
        return replace(self, condition=self.condition & condition, **changes)


def lease_next(seat: Seat, filters: Filters, order: str = "imported", after: int = 0) -> int | None:
    """The id of a scan that nobody else holds. Asking again gives another, to fetch ahead.

    Where scans stay in their filter once they are seen, they go by id, from `after` on.
    """
    seat.require_unarchived()
    pool = _pool(seat, filters)
    if not pool.drains:
        return next(iter(_lease(pool, 1, after=after)), None)
    columns, last = ORDERS[order]
    pools = [pool.where(part, order=columns) for part in ([~last, last] if last else [Q()])]
    # Only among real work: gold scans left over at the end would give themselves away.
    if _gold_due(seat, filters, 1) and any(
        _free(timezone.now(), None, None, pool=each, most=1) for each in pools
    ):
        pools.insert(0, _Pool(seat, GOLD))
    return next((leased[0] for each in pools if (leased := _lease(each, 1))), None)


def lease_screenful(
    seat: Seat, filters: Filters, size: int, after: int = 0
) -> tuple[int, list[Scan]]:
    """A design's id, and scans to confirm as that design, the doubtful first.

    The design is the first, by id from `after` on and then round again, that has any left.
    """
    seat.require_unarchived()
    pool = _for_grids(seat, filters)
    for start in dict.fromkeys([after, 0]):
        while first := _first_design(timezone.now(), start, pool=pool):
            [[design]], due = first, _gold_due(seat, filters, size)
            gold = _lease(_Pool(seat, GOLD), due, design=design) if due else []
            if leased := gold + _lease(pool, size - len(gold), design=design):
                return design, sorted(
                    scans_by_id(leased),
                    key=lambda scan: (scan.suggested_id == design, scan.probability or 0),
                )
    return 0, []


def waiting_by_design(seat: Seat, filters: Filters) -> dict[int, int]:
    """For each design's id, how many scans wait in its grids."""
    pool = _for_grids(seat, filters)

    def count(scans: QuerySet[Scan]) -> Counter[int]:
        offered = scans.annotate(under=pool.offered).filter(under__isnull=False)
        return Counter(dict(offered.values_list("under").annotate(n=Count("*")).order_by()))

    if filters.keys() - {"state"}:
        return count(pool.scans())
    # From indexes alone. In the overlap, this also counts those that wait for someone else.
    state = State.AUTOMATIC if filters.get("state") == State.AUTOMATIC else State.OPEN
    odd = seat.dataset.scans.filter(is_odd=True).values_list("state", pool.offered)
    all_of_state = count(seat.dataset.scans.filter(state=state))
    return all_of_state - Counter(design for its_state, design in odd if its_state == state)


def to_do(seat: Seat, filters: Filters) -> QuerySet[Scan]:
    """The scans of a filter that still wait for this person.

    A pile's scans wait, whatever their label, until somebody labels them after the pile was made.
    """
    return _pool(seat, filters).scans()


def hold(seat: Seat, scan_ids: list[int]) -> None:
    _hold(scan_ids, seat.user.pk, timezone.now() + LEASE)


def release(seat: Seat) -> None:
    held = list(Scan.objects.filter(leased_to=seat.user).values_list("pk", "dataset"))
    ours = [pk for pk, dataset_id in held if dataset_id == seat.dataset.pk]
    Scan.objects.filter(pk__in=ours, leased_to=seat.user).update(leased_to=None, lease_ends=None)


def _pool(seat: Seat, filters: Filters) -> _Pool:
    if not filters.keys() & {"state", "pile", *ABOUT_LABELS}:
        filters = {**filters, "state": State.OPEN}
    drains = "pile" in filters or filters.get("state") in (State.OPEN, State.AUTOMATIC)
    return _Pool(seat, seat.listed & condition_of(filters), drains, filters.get("pile"))


def _for_grids(seat: Seat, filters: Filters) -> _Pool:
    """A labelled scan is offered as its label, so that no key press changes fifty labels."""
    offered: F | Case = SUGGESTED
    condition = Q(is_odd=False)
    if "pile" in filters:
        offered = Case(When(label=None, then="suggested"), default="design")
        condition &= ~Q(state=State.CONFLICT)
    elif filters.get("state") == State.AUTOMATIC:
        offered = F("design")
    else:
        filters = {**filters, "state": State.OPEN}
    return _pool(seat, filters).where(condition, offered=offered, order=("offered", "probability"))


def _gold_due(seat: Seat, filters: Filters, scans: int) -> int:
    if filters or seat.is_reviewer:
        return 0
    return sum(random.random() < seat.dataset.gold_share for _ in range(scans))


def _lease(
    pool: _Pool, count: int, after: int | None = None, design: int | None = None
) -> list[int]:
    """The search may be slow, so it takes no lock. Who then takes a scan first has it."""
    # Some to spare, so that losing the first to someone who asked at once needs no new search.
    most = 2 ** (2 * count).bit_length()
    while found := _free(timezone.now(), after, design, pool=pool, most=most):
        with expendable(beside_others=True):
            still_free = set(_lock_free(timezone.now(), [pk for pk, _ in found]))
            won = [pk for pk, version in found if (pk, version) in still_free][:count]
            hold(pool.seat, won)
        if won:
            return won
    return []


def _not_held(now: datetime) -> Q:
    return Q(lease_ends=None) | Q(lease_ends__lt=now)


@prepared
def _free(
    now: datetime, after: int | None, design: int | None, *, pool: _Pool, most: int
) -> QuerySet[Scan, tuple[int, int]]:
    scans = pool.scans().filter(_not_held(now))
    scans = scans if after is None else scans.filter(pk__gt=after)
    scans = scans if design is None else scans.filter(Q(offered=design))
    return scans.values_list("pk", "version")[:most]


@prepared
def _first_design(now: datetime, start: int, *, pool: _Pool) -> QuerySet[Scan, tuple[int]]:
    scans: QuerySet[Any] = pool.scans().filter(_not_held(now), Q(offered__gte=start))
    return scans.values_list("offered")[:1]


@prepared
def _lock_free(now: datetime, scan_ids: list[int]) -> QuerySet[Scan, tuple[int, int]]:
    scans = Scan.objects.select_for_update().filter(_not_held(now), pk__in=scan_ids)
    return scans.order_by("pk").values_list("pk", "version")


@prepared_update
def _hold(scan_ids: list[int], user_id: int, ends: datetime) -> Update:
    return Scan.objects.filter(pk__in=scan_ids), {"leased_to": user_id, "lease_ends": ends}
