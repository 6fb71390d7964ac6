"""Endpoints that bring designs in or take them out."""

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core import jobs, uploads
from idcurate.core.api import ImportSerializer, JobSerializer, accepted
from idcurate.core.errors import StoppedError
from idcurate.core.web import StaffWrites, user_of, validated
from prado.archive import STORED_ARCHIVE
from prado.scraping.starting import start_scrape


@extend_schema(request=ImportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
@permission_classes([StaffWrites])
def start_import(request: Request) -> Response:
    upload = validated(ImportSerializer, request.data, request)["upload"]
    return accepted(uploads.start_import(upload, "import_catalog", "Import references"))


class ScrapeSerializer(serializers.Serializer[None]):
    accept_terms = serializers.BooleanField(
        default=False, help_text="Without it, they are the answer"
    )
    issuers = serializers.ListField(
        child=serializers.CharField(max_length=20), default=list, max_length=500
    )


@extend_schema(request=ScrapeSerializer, responses={202: JobSerializer})
@api_view(["POST"])
@permission_classes([StaffWrites])
def scrape(request: Request) -> Response:
    return accepted(
        start_scrape(user_of(request), **validated(ScrapeSerializer, request.data, request))
    )


class Archive(APIView):
    """POST writes the catalog as a ZIP, and GET downloads the latest."""

    permission_classes = [IsAdminUser]

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        return accepted(jobs.start("export_catalog", "Write a catalog archive", user_of(request)))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponseBase:
        if not default_storage.exists(STORED_ARCHIVE):
            raise StoppedError("No archive has been written yet.")
        return FileResponse(default_storage.open(STORED_ARCHIVE), as_attachment=True)
