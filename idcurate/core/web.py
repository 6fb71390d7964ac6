"""Small helpers for views."""

import sys
from typing import Any, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.defaults import page_not_found, server_error
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer, IntegerField, Serializer
from rest_framework.views import APIView

from idcurate.core.geometry import Pixels
from idcurate.core.models import User
from idcurate.core.outages import is_outage
from idcurate.core.pictures import encode_jpeg

_forms: dict[type, BaseSerializer[Any]] = {}


class SizeSerializer(Serializer[None]):
    size = IntegerField(required=False, min_value=16, max_value=4000, help_text="The long side")


returns_jpeg = extend_schema(
    parameters=[SizeSerializer], responses={(200, "image/jpeg"): OpenApiTypes.BINARY}
)


class StaffWrites(BasePermission):
    message = "Only staff may do this."

    def has_permission(self, request: Request, view: APIView) -> bool:
        user = request.user
        return user.is_authenticated and (request.method in ("GET", "HEAD") or user.is_staff)


class IsOperator(BasePermission):
    message = "Only a superuser may do this."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return bool(request.user.is_superuser)


def user_of(request: HttpRequest) -> User:
    """Every view is behind a login, so the user is never anonymous."""
    return cast(User, request.user)


def validated(
    form: type[BaseSerializer[Any]], data: Any, request: Request, partial: bool = False
) -> dict[str, Any]:
    serializer = form(data=data, context={"request": request}, partial=partial)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def parsed(form: type[BaseSerializer[Any]], data: Any) -> dict[str, Any]:
    """For busy endpoints, whose forms need no request: making one costs more than using it."""
    if form not in _forms:
        _forms[form] = form()
    return dict(_forms[form].run_validation(data))


def wanted_size(request: Request, default: int) -> int:
    return int(parsed(SizeSerializer, request.GET).get("size", default))


def jpeg_response(pixels: Pixels) -> HttpResponse:
    return HttpResponse(encode_jpeg(pixels, quality=85), content_type="image/jpeg")


def sign_in_choices(request: HttpRequest) -> dict[str, bool]:
    return {"has_provider": bool(settings.OIDC_ISSUER)}


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such endpoint."}, status=404)
    return page_not_found(request, exception)


def failed(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception."""
    if not is_outage(sys.exception()):
        return server_error(request)
    detail = "The database, the store or the disk is not available just now. Try again shortly."
    again = {"Retry-After": "5"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=503, headers=again)
    return HttpResponse(render_to_string("500.html", {"detail": detail}), status=503, headers=again)
