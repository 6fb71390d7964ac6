"""What a scan's history comes to. Nothing else decides which label holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from labeler.models import Label, Scan, State
from labeler.promotion import demote

History = list[Label]


def uncancelled() -> QuerySet[Label]:
    return Label.objects.filter(cancels=None, cancelled_by=None)


def histories(scans: Iterable[Scan]) -> defaultdict[int, History]:
    found: defaultdict[int, History] = defaultdict(list)
    for label in Label.objects.filter(scan__in=[scan.pk for scan in scans]).order_by("pk"):
        found[label.scan_id].append(label)
    return found


def standing(history: Sequence[Label]) -> History:
    """The rows that count. An automatic label never outweighs a checked one."""
    cancelled = {row.cancels_id for row in history}
    rows = [row for row in history if not (row.cancels_id or row.is_trial or row.pk in cancelled)]
    return [row for row in rows if row.checked] or rows


def opinions(history: Sequence[Label]) -> History:
    """Each person's latest."""
    return list({row.user_id: row for row in standing(history)}.values())


def resolve(history: Sequence[Label], opinions_wanted: int) -> tuple[State, Label | None]:
    rows = standing(history)
    if rulings := [row for row in rows if row.is_ruling]:
        return State.LABELLED, rulings[-1]
    if opinions_wanted > 1:
        latest = opinions(history)
        if len({row.verdict for row in latest}) > 1 or len({row.side for row in latest} - {""}) > 1:
            return State.CONFLICT, None
        if len(latest) < opinions_wanted:
            return State.OPEN, None
    return (State.LABELLED, rows[-1]) if rows else (State.OPEN, None)


def settle(scan: Scan, history: Sequence[Label]) -> None:
    """Bring a locked scan in line with its history, as a new version that nobody holds."""
    state, label = resolve(history, scan.opinions_wanted)
    held = next((row for row in history if row.pk == scan.label_id), None)
    if held and not (label and (label.verdict, label.side) == (held.verdict, held.side)):
        demote(scan)
    scan.version += 1
    Scan.objects.filter(pk=scan.pk).update(
        state=State.EXCLUDED if scan.state == State.EXCLUDED else state,
        label=label and label.pk,
        design=label and label.design_id,
        is_gold=scan.is_gold and label is not None,
        is_odd=scan.is_odd and label is None,
        opinions_wanted=scan.opinions_wanted,
        version=scan.version,
        leased_to=None,
        lease_ends=None,
    )
