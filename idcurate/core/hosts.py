"""Which hosts are at work. Two data folders on one machine count as two."""

import hashlib
import os
import socket
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from idcurate.core.models import Host, Installation

PRESUMED_GONE = timedelta(minutes=1)


def own_name() -> str:
    return f"{socket.gethostname()[:80]}/{hashlib.sha256(bytes(settings.HOME)).hexdigest()[:6]}"


def at_work() -> QuerySet[Host]:
    return Host.objects.filter(seen__gt=timezone.now() - PRESUMED_GONE)


def sign_in(queues: Collection[str]) -> None:
    """To be repeated a few times a minute."""
    Host.objects.update_or_create(**_own(), defaults={"queues": list(queues)})
    Host.objects.exclude(pk__in=at_work()).delete()


def sign_out() -> None:
    Host.objects.filter(**_own()).delete()


def renew_web_workers() -> None:
    """Have all servers replace them once their requests are answered, caches and all."""
    Installation.objects.update(renewals=F("renewals") + 1)


def renewals() -> int:
    return Installation.objects.values_list("renewals", flat=True).first() or 0


def _own() -> dict[str, Any]:
    return {"name": own_name(), "process": os.getpid()}
