"""Tell another system of each job that ends, signed as the Standard Webhooks specification says."""

import base64
import hashlib
import hmac
import json
import logging
import time
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from idcurate.core import locks
from idcurate.core.errors import UsageError
from idcurate.core.models import Job

GIVEN_UP_AFTER = timedelta(days=1)
TIMEOUT_SECONDS, LONGEST_PAUSE_SECONDS = 10, 600
SHORTEST_SECRET = 24

logger = logging.getLogger(__name__)


def require_usable_settings() -> None:
    if not settings.WEBHOOK_URL:
        return
    if urlsplit(settings.WEBHOOK_URL).scheme not in ("http", "https"):
        raise UsageError("IDCURATE_WEBHOOK_URL is an address such as https://example.org/hook")
    try:
        if len(_key()) < SHORTEST_SECRET:
            raise ValueError
    except ValueError:
        raise UsageError(
            f"IDCURATE_WEBHOOK_SECRET is {SHORTEST_SECRET} random bytes or more, in base64. "
            "Make one with: openssl rand -base64 32"
        ) from None


class Announcer:
    """Each end is sent until it is accepted, with growing pauses. One host sends at a time."""

    def __init__(self) -> None:
        # By job: when to try again, and the pause before that.
        self._waiting: dict[int, tuple[float, float]] = {}

    def announce(self) -> None:
        news = Job.objects.filter(is_news=True).order_by("pk")
        if not news.exists():
            return
        with locks.if_free("webhooks") as is_ours:
            news.filter(finished__lt=timezone.now() - GIVEN_UP_AFTER).update(is_news=False)
            for job in news.defer("log", "curves") if is_ours else ():
                due, pause = self._waiting.pop(job.pk, (0, 1))
                if due > time.monotonic():
                    self._waiting[job.pk] = due, pause
                elif _deliver(job):
                    news.filter(pk=job.pk, finished=job.finished).update(is_news=False)
                else:
                    pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
                    self._waiting[job.pk] = time.monotonic() + pause, pause


def _deliver(job: Job) -> bool:
    import requests  # slow to import

    assert job.finished
    about = {
        name: getattr(job, name) for name in ("id", "kind", "title", "state", "result", "error")
    }
    event = {"type": f"job.{job.state}", "timestamp": job.finished.isoformat(), "data": about}
    body, sent = json.dumps(event).encode(), int(time.time())
    message = f"job_{job.pk}_{job.finished:%Y%m%d%H%M%S%f}"
    signature = hmac.digest(_key(), f"{message}.{sent}.".encode() + body, hashlib.sha256)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message,
        "webhook-timestamp": str(sent),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with requests.post(
            settings.WEBHOOK_URL,
            body,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as response:
            if 200 <= response.status_code < 300:
                return True
            cause = f"it answered {response.status_code}"
    except requests.RequestException as error:
        cause = type(error).__name__  # its text has the address, which may hold a secret
    logger.warning("The webhook has not heard of job %s: %s.", job.pk, cause)
    return False


def _key() -> bytes:
    return base64.b64decode(settings.WEBHOOK_SECRET.strip().removeprefix("whsec_"), validate=True)
