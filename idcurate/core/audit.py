"""Note who viewed, exported and erased what. Entries hold ids, and outlive what they are about."""

import os
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from idcurate.core.database import expendable
from idcurate.core.models import Event, Job, User
from idcurate.core.prepared import prepared
from idcurate.core.progress import Progress

# A page asks for several pictures of one scan, and a grid asks again under the cursor.
ONE_LOOK = timedelta(minutes=10)


def person_of(actor: User | Progress) -> str:
    """A user's name, or else a description in brackets, which no name can have."""
    if isinstance(actor, User):
        return actor.username
    if actor.job is None:
        return f"(command, uid {os.getuid()})"
    return Job.objects.values_list("started_by__username").get(pk=actor.job)[0] or "(server)"


def record(
    action: Event.Action, actor: User | Progress, dataset_id: int | None, **details: object
) -> Event:
    person = person_of(actor)
    return Event.objects.create(action=action, person=person, dataset=dataset_id, details=details)


def viewed(user: User, dataset_id: int, scan_id: int) -> None:
    look = (scan_id, user.username, timezone.now() - ONE_LOOK)
    if _looks(*look):
        return
    with expendable():
        if not _looks(*look):  # a request beside this one may have come first
            Event.objects.create(
                action=Event.Action.VIEW, person=user.username, dataset=dataset_id, scan=scan_id
            )


@prepared
def _looks(scan_id: int, person: str, since: datetime) -> QuerySet[Event, tuple[int]]:
    return Event.objects.filter(scan=scan_id, person=person, created__gt=since).values_list("pk")
