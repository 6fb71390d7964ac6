"""Endpoints for the catalog's pictures."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core.web import StaffWrites, jpeg_response, returns_jpeg, validated, wanted_size
from prado import catalog, editing
from prado.api.representation import ReferenceSerializer
from prado.models import DetailPicture, Reference
from prado.models.pictures import REFERENCE_SIDE, CatalogPicture


@returns_jpeg
@api_view(["GET"])
def reference_image(request: Request, pk: int) -> HttpResponse:
    return image_response(request, get_object_or_404(catalog.shared_references(), pk=pk))


@returns_jpeg
@api_view(["GET"])
def detail_image(request: Request, pk: int) -> HttpResponse:
    return image_response(request, get_object_or_404(DetailPicture, pk=pk))


class ReferenceDetail(APIView):
    permission_classes = [StaffWrites]

    @extend_schema(request=ReferenceSerializer, responses=ReferenceSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        reference = get_object_or_404(catalog.shared_references(), pk=pk)
        reference.side = validated(ReferenceSerializer, request.data, request).get(
            "side", reference.side
        )
        reference.save()
        catalog.announce_change()
        return Response(ReferenceSerializer(reference).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Keeps it among the design's pictures. A shared scan goes back to its dataset instead."""
        editing.set_aside(get_object_or_404(catalog.shared_references(), pk=pk))
        return Response(status=204)


class UnsortedPicture(APIView):
    permission_classes = [StaffWrites]

    @extend_schema(request=None, responses={204: None}, description="Makes it a reference.")
    def put(self, request: Request, pk: int) -> Response:
        editing.use_as_reference(get_object_or_404(DetailPicture, pk=pk, is_feature=False))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        editing.delete_picture(get_object_or_404(DetailPicture, pk=pk, is_feature=False))
        return Response(status=204)


def image_response(request: Request, picture: CatalogPicture) -> HttpResponse:
    response = jpeg_response(picture.picture().rgb(wanted_size(request, REFERENCE_SIDE)))
    is_scan = isinstance(picture, Reference) and (picture.shared_by or picture.private_to)
    if not is_scan:
        response["Cache-Control"] = "private, max-age=3600"
    return response
