"""What a scan's history comes to. Nothing else decides which label holds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery

from idcurate.core.prepared import Update, prepared, prepared_update
from labeler.models import Label, Scan, State
from labeler.promotion import demote

History = list[Label]


class _Outcome(NamedTuple):
    state: State
    is_gold: bool
    is_odd: bool
    opinions_wanted: int
    # Said this way and not by a label's id, a whole grid is one update.
    takes_newest: bool


def uncancelled() -> QuerySet[Label]:
    return Label.objects.filter(cancels=None, cancelled_by=None)


def newest_row(column: str) -> Subquery:
    """For an update of scans: this column of the last row in each one's history."""
    return Subquery(Label.objects.filter(scan=OuterRef("pk")).order_by("-pk").values(column)[:1])


def histories(scans: Iterable[Scan]) -> defaultdict[int, History]:
    found: defaultdict[int, History] = defaultdict(list)
    for label in _rows_of([scan.pk for scan in scans]):
        found[label.scan_id].append(label)
    return found


def standing(history: Sequence[Label]) -> History:
    """The checked rows that count."""
    cancelled = {row.cancels_id for row in history}
    rows = [row for row in history if not (row.cancels_id or row.is_trial or row.pk in cancelled)]
    return [row for row in rows if row.checked]


def opinions(history: Sequence[Label]) -> History:
    """Each person's latest."""
    return list({row.user_id: row for row in standing(history)}.values())


def resolve(history: Sequence[Label], opinions_wanted: int) -> tuple[State, Label | None]:
    rows = standing(history)
    if not rows:
        # The latest automatic row holds, unless it is the withdrawal of the one before.
        last = next((row for row in reversed(history) if not row.checked), None)
        return (State.AUTOMATIC, last) if last and not last.cancels_id else (State.OPEN, None)
    if rulings := [row for row in rows if row.is_ruling]:
        return State.LABELLED, rulings[-1]
    if opinions_wanted > 1:
        latest = opinions(history)
        if len({row.verdict for row in latest}) > 1 or len({row.side for row in latest} - {""}) > 1:
            return State.CONFLICT, None
        if len(latest) < opinions_wanted:
            return State.OPEN, None
    return State.LABELLED, rows[-1]


def settle(scans: Iterable[Scan], past: Mapping[int, History]) -> None:
    """Bring locked scans in line with their histories, as new versions that nobody holds."""
    alike: defaultdict[tuple[int | None, int | None, _Outcome], list[int]] = defaultdict(list)
    for scan in scans:
        history = past[scan.pk]
        state, label = resolve(history, scan.opinions_wanted)
        held = next((row for row in history if row.pk == scan.label_id), None)
        checked = label if state == State.LABELLED else None
        if held and not (checked and (checked.verdict, checked.side) == (held.verdict, held.side)):
            demote(scan)
        outcome = _Outcome(
            state=State.EXCLUDED if scan.state == State.EXCLUDED else state,
            is_gold=scan.is_gold and checked is not None,
            is_odd=scan.is_odd and checked is None,
            opinions_wanted=scan.opinions_wanted,
            takes_newest=label is not None and label is history[-1],
        )
        label_id = label.pk if label and not outcome.takes_newest else None
        alike[label_id, label.design_id if label else None, outcome].append(scan.pk)
    for (label_id, design_id, outcome), ids in alike.items():
        _store(ids, label_id, design_id, outcome=outcome)


@prepared
def _rows_of(scan_ids: list[int]) -> QuerySet[Label]:
    return Label.objects.filter(scan__in=scan_ids).order_by("pk")


@prepared_update
def _store(
    scan_ids: list[int], label_id: int | None, design_id: int | None, *, outcome: _Outcome
) -> Update:
    changes = outcome._asdict()
    changes |= {"label": newest_row("pk") if changes.pop("takes_newest") else label_id}
    changes |= {"design": design_id, "version": F("version") + 1}
    return Scan.objects.filter(pk__in=scan_ids), {**changes, "leased_to": None, "lease_ends": None}
