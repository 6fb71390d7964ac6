"""What left idcurate with erased scans in it, by the audit log. Only a person can erase those."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet

from idcurate.core.models import Event
from labeler.models import Erasure, Snapshot, Split

Action = Event.Action


def holding(scans: set[int], imported: datetime, dataset_ids: Collection[int]) -> list[int]:
    """Where its snapshot has been deleted, a copy counts if it was made after their import."""

    @cache
    def held(snapshot_id: int, is_model: bool) -> bool:
        if snapshot := Snapshot.objects.filter(pk=snapshot_id).first():
            entries = snapshot.entries.filter(**{"split": Split.TRAIN} if is_model else {})
            return not scans.isdisjoint(entries.values_list("scan", flat=True))
        return True

    left = Q(action=Action.DOWNLOAD) | Q(action=Action.EXPORT, details__has_key="path")
    events = Event.objects.filter(Q(left, dataset__in=dataset_ids) | Q(action=Action.BACKUP))
    return [
        event.pk
        for event in events.filter(created__gte=imported).order_by("pk")
        if event.action == Action.BACKUP
        or held(event.details["snapshot"], "model" in event.details)
    ]


def of(erasure: Erasure) -> QuerySet[Event]:
    return Event.objects.filter(pk__in=erasure.copies or []).order_by("pk")


def described(event: Event) -> dict[str, Any]:
    kind = "model" if "model" in event.details else "export"
    return {
        "kind": "backup" if event.action == Action.BACKUP else kind,
        "created": event.created.isoformat(),
        "person": event.person,
        "path": event.details.get("path"),
    }
