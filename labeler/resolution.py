"""What a scan's history comes to. Nothing else decides which label holds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery

from labeler.models import Label, Scan, State
from labeler.promotion import demote

History = list[Label]


def uncancelled() -> QuerySet[Label]:
    return Label.objects.filter(cancels=None, cancelled_by=None)


def newest_row(column: str) -> Subquery:
    """For an update of scans: this column of the last row in each one's history."""
    return Subquery(Label.objects.filter(scan=OuterRef("pk")).order_by("-pk").values(column)[:1])


def histories(scans: Iterable[Scan]) -> defaultdict[int, History]:
    found: defaultdict[int, History] = defaultdict(list)
    for label in Label.objects.filter(scan__in=[scan.pk for scan in scans]).order_by("pk"):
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
    alike: defaultdict[tuple[Any, ...], list[int]] = defaultdict(list)
    newest = newest_row("pk")
    for scan in scans:
        history = past[scan.pk]
        state, label = resolve(history, scan.opinions_wanted)
        held = next((row for row in history if row.pk == scan.label_id), None)
        checked = label if state == State.LABELLED else None
        if held and not (checked and (checked.verdict, checked.side) == (held.verdict, held.side)):
            demote(scan)
        changes = {
            "state": State.EXCLUDED if scan.state == State.EXCLUDED else state,
            # Said this way, a whole grid is one update, and the write lock is held briefly.
            "label": label and (newest if label is history[-1] else label.pk),
            "design": label and label.design_id,
            "is_gold": scan.is_gold and checked is not None,
            "is_odd": scan.is_odd and checked is None,
            "opinions_wanted": scan.opinions_wanted,
        }
        alike[tuple(changes.items())].append(scan.pk)
    for shared, ids in alike.items():
        Scan.objects.filter(pk__in=ids).update(
            **dict(shared), version=F("version") + 1, leased_to=None, lease_ends=None
        )
