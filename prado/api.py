"""The catalog's endpoints."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core import uploads
from idcurate.core.api import ImportSerializer, JobSerializer, accepted
from idcurate.core.web import StaffWrites, jpeg_response, returns_jpeg, validated
from prado import catalog
from prado.models import REFERENCE_SIDE, Design, Reference


class ReferenceSerializer(serializers.ModelSerializer[Reference]):
    image = serializers.SerializerMethodField()

    class Meta:
        model = Reference
        fields = ["id", "side", "image"]

    def get_image(self, reference: Reference) -> str:
        return reverse("api:reference-image", args=[reference.pk])


class DesignSerializer(serializers.ModelSerializer[Design]):
    references = ReferenceSerializer(many=True)

    class Meta:
        model = Design
        fields = [
            *("code", "title", "issuer", "issuer_name", "category", "type"),
            *("year", "first_issued", "references"),
        ]


class SearchSerializer(serializers.Serializer[None]):
    q = serializers.CharField(default="", allow_blank=True, max_length=200)


class Ranked(LimitOffsetPagination):
    default_limit = 60
    max_limit = 1000


@extend_schema(parameters=[SearchSerializer])
class DesignList(generics.ListAPIView[Design]):
    serializer_class = DesignSerializer
    pagination_class = Ranked

    def get_queryset(self) -> QuerySet[Design]:
        return catalog.search(validated(SearchSerializer, self.request.GET, self.request)["q"])


@returns_jpeg
@api_view(["GET"])
def reference_image(request: Request, pk: int) -> HttpResponse:
    reference = get_object_or_404(catalog.shared_references(), pk=pk)
    response = jpeg_response(reference.picture().rgb(REFERENCE_SIDE))
    response["Cache-Control"] = "private, max-age=3600"
    return response


@extend_schema(request=ImportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
@permission_classes([StaffWrites])
def start_import(request: Request) -> Response:
    upload = validated(ImportSerializer, request.data, request)["upload"]
    return accepted(uploads.start_import(upload, "import_catalog", "Import references"))
