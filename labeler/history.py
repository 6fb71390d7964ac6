"""Read a scan's history, and take labels back by adding to it."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from idcurate.core.models import User
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.access import Seat
from labeler.models import Label, Scan
from labeler.queue import hold
from labeler.resolution import histories, settle, uncancelled


def entries(scan: Scan) -> list[dict[str, Any]]:
    related = ("user", "design", "shown", "before__design", "cancels__design")
    rows = list(scan.history.select_related(*related).order_by("pk"))
    afters = [*(row.before for row in rows[1:]), scan.label]
    return [
        {
            "person": row.user and row.user.username,
            "automatic": not row.checked,
            "created": row.created,
            "action": _action(row),
            "label": str(row.cancels or row),
            "side": (row.cancels or row).side,
            "before": row.before and str(row.before),
            "after": after and str(after),
            "shown": row.shown and row.shown.code,
        }
        for row, after in zip(rows, afters, strict=False)
    ]


@transaction.atomic
def undo(seat: Seat, step: str) -> list[int]:
    """Cancel the user's labels and marks of one key press. The labelled scans are leased again."""
    seat.require_unarchived()
    labels = uncancelled().filter(step=step, user=seat.user, scan__dataset=seat.dataset)
    scan_ids = _cancel(labels, seat.user)
    seat.dataset.scans.filter(is_odd=True, odd_step=f"{seat.user.pk} {step}").update(is_odd=False)
    hold(seat, scan_ids)
    return scan_ids


def work_of(dataset_id: int, person_id: int, since: datetime, until: datetime) -> QuerySet[Label]:
    given = uncancelled().filter(scan__dataset=dataset_id, user=person_id, is_trial=False)
    return given.filter(created__gte=since, created__lt=until)


def revert(
    progress: Progress, dataset_id: int, reviewer_id: int, person_id: int, since: str, until: str
) -> dict[str, int]:
    period = map(datetime.fromisoformat, (since, until))
    ids = list(work_of(dataset_id, person_id, *period).values_list("pk", flat=True))
    reviewer = User.objects.get(pk=reviewer_id)
    for group in batched(progress.track("Reverting", ids, len(ids)), 50):
        _cancel(uncancelled().filter(pk__in=group), reviewer)
    return {"reverted": len(ids)}


@transaction.atomic
def _cancel(labels: QuerySet[Label], user: User) -> list[int]:
    locked = Scan.objects.select_for_update().filter(
        pk__in=list(labels.values_list("scan", flat=True))
    )
    scans = {scan.pk: scan for scan in locked}
    Label.objects.bulk_create(
        Label(
            scan_id=label.scan_id,
            kind=Label.Kind.UNDO,
            cancels=label,
            user=user,
            dataset_id=scans[label.scan_id].dataset_id,
            before_id=scans[label.scan_id].label_id,
        )
        for label in labels
    )
    settle(scans.values(), histories(scans.values()))
    return list(scans)


def _action(row: Label) -> str:
    if not row.checked:
        return "withdrew" if row.cancels else "labelled"
    if row.cancels:
        return "undid" if row.cancels.user_id == row.user_id else "reverted"
    if row.is_trial or row.is_ruling:
        return "answered" if row.is_trial else "ruled"
    return "labelled" if row.user_id else "imported"
