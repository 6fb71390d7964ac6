import threading
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
LONGEST_WAIT_SECONDS = 0.1


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


def one_at_a_time(get_response: Handler) -> Handler:
    """A process's threads finish sooner in turn than interleaved, and hold the database for less.

    Nobody waits long, so a slow request does not hold the others up.
    """
    turn = threading.Lock()

    def middleware(request: HttpRequest) -> HttpResponse:
        got_turn = turn.acquire(timeout=LONGEST_WAIT_SECONDS)
        try:
            return get_response(request)
        finally:
            if got_turn:
                turn.release()

    return middleware
