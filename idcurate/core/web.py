"""Small helpers for views."""

from typing import Any, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer, IntegerField, Serializer
from rest_framework.views import APIView

from idcurate.core.geometry import Pixels
from idcurate.core.models import User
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
