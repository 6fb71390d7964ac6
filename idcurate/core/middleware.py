from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
# An upload may be an archive. Any other request holds one picture at most.
LARGEST_UPLOAD, LARGEST_REQUEST = 64 * 2**30, 513 * 2**20


def protective_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = _refusal_of_size(request) or get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cross-Origin-Resource-Policy", "same-origin")
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware


def client_address(request: HttpRequest) -> str:
    """Behind the proxy that ends TLS, the address that this proxy added; clients can add others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR", ""))


def _refusal_of_size(request: HttpRequest) -> HttpResponse | None:
    """Before the body is read, which would go to the disk whole."""
    most = LARGEST_UPLOAD if request.path.startswith("/api/v1/uploads/") else LARGEST_REQUEST
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > most:
        return JsonResponse({"detail": f"The request is over {most // 2**20:,} MB."}, status=413)
    return None
