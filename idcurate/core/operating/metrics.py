"""Figures for Prometheus. Those of requests are this host's; the others are the installation's."""

import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from idcurate.core import hooks, hosts, jobs, queues
from idcurate.core.middleware import Handler
from idcurate.core.models import Job
from idcurate.core.operating import health

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
REQUESTS = Histogram(
    "idcurate_request_seconds",
    "Time to answer a request",
    ["route", "method", "status"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 5),
    registry=None,
)

logger = logging.getLogger("idcurate.requests")


def measured(get_response: Handler) -> Handler:
    """By the route's name, since an address may hold a secret or a search."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        labels = {
            "route": request.resolver_match.view_name if request.resolver_match else "other",
            "method": request.method if request.method in METHODS else "other",
            "status": response.status_code,
        }
        REQUESTS.labels(**labels).observe(seconds)
        logger.info("Request", extra={**labels, "seconds": round(seconds, 4)})
        return response

    return middleware


def as_text() -> bytes:
    registry = CollectorRegistry()
    registry.register(_State())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REQUESTS)
    return generate_latest(registry)


class _State(Collector):
    def collect(self) -> Iterator[Gauge]:
        up = Gauge("idcurate_up", "Whether this host reaches a server", labels=["server"])
        for name, fault in health.faults().items():
            up.add_metric([name], not fault)
        counts = Gauge("idcurate_jobs", "Jobs", labels=["queue", "state"])
        waits = Gauge("idcurate_wait_seconds", "Age of the oldest waiting job", labels=["queue"])
        takers = Gauge("idcurate_hosts", "Hosts that take a queue's jobs", labels=["queue"])
        taken = Counter(queue for host in hosts.at_work() for queue in host.queues)
        for queue in queues.WORKERS:
            by_state = dict(jobs.in_queue(queue).values_list("state").annotate(Count("pk")))
            for state in Job.State.values:
                counts.add_metric([queue, state], by_state.get(state, 0))
            waiting, now = jobs.in_queue(queue).filter(state=Job.State.QUEUED), timezone.now()
            oldest = waiting.aggregate(since=Min("created"))["since"] or now
            waits.add_metric([queue], (now - oldest).total_seconds())
            takers.add_metric([queue], taken[queue])
        yield from (up, counts, waits, takers)
        free = shutil.disk_usage(settings.HOME).free
        yield Gauge("idcurate_free_bytes", "Room in this host's data folder", free)
        for name, (meaning, measure) in hooks.gauges.items():
            yield Gauge(f"idcurate_{name}", meaning, measure())
