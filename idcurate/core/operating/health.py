"""Answer load balancers and orchestrators, which have no login and know no host name."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from idcurate.core import files, hosts, queues
from idcurate.core.middleware import Handler
from idcurate.core.outages import OUTAGES, cause_of

CHECKS: dict[str, Callable[[], object]] = {
    "database": hosts.renewals,
    "store": files.require_store,
    "broker": lambda: queues.length(queues.MAIN),
}
# Without the broker, people still label and jobs only wait.
NEEDED = ("database", "store")


def faults() -> dict[str, str]:
    """For each server, what is wrong with it, or nothing."""
    found = dict.fromkeys(CHECKS, "")
    for name, check in CHECKS.items():
        try:
            check()
        except OUTAGES as error:
            found[name] = cause_of(error)
    return found


def probes(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        path = request.path.rstrip("/")
        if path == "/healthz":
            return JsonResponse({"alive": True})
        if path == "/readyz":
            works = {name: not fault for name, fault in faults().items()}
            is_ready = all(works[name] for name in NEEDED)
            return JsonResponse({"ready": is_ready, **works}, status=200 if is_ready else 503)
        return get_response(request)

    return middleware
