"""Endpoints that bring designs in or take them out."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core import uploads
from idcurate.core.api import ImportSerializer, JobSerializer, accepted
from idcurate.core.web import StaffWrites, validated


@extend_schema(request=ImportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
@permission_classes([StaffWrites])
def start_import(request: Request) -> Response:
    upload = validated(ImportSerializer, request.data, request)["upload"]
    return accepted(uploads.start_import(upload, "import_catalog", "Import references"))
