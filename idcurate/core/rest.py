"""How the API behaves as a whole. Django REST framework loads this before its own views."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import CursorPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core.errors import BadFileError, ConflictError, StoppedError, UsageError

STATUS = {BadFileError: 400, UsageError: 400, ConflictError: 409, StoppedError: 409}


class ById(CursorPagination):
    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000


class NewestFirst(ById):
    ordering = "-id"


class AnyAccept(DefaultContentNegotiation):
    """Each endpoint has one format, so asking for `image/jpeg` must not be refused."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler

    if isinstance(error, TooManyFilesSent):
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        error = UsageError(f"Send at most {most} files in one request.")
    if type(error) in STATUS:
        return Response({"detail": str(error)}, STATUS[type(error)])
    return exception_handler(error, context)
