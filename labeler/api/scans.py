"""Endpoints for scans: list, lease, look at, label."""

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core.geometry import flat_view
from idcurate.core.models import Role
from idcurate.core.rest import ById
from idcurate.core.web import jpeg_response, returns_jpeg, user_of, validated, wanted_size
from labeler import promotion, queue, sheets
from labeler.api.representation import ScanSerializer, loaded, represent, represent_one
from labeler.datasets import dataset_for, scan_for
from labeler.filters import filtered
from labeler.labels import Decision, set_label
from prado.models import Side

SHOWN_AT = 1200


class FilterSerializer(serializers.Serializer[None]):
    label = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]
    suggested = serializers.CharField(default="", allow_blank=True)
    issuer = serializers.CharField(default="", allow_blank=True)
    labelled = serializers.BooleanField(default=None, allow_null=True)
    metadata = serializers.RegexField("=", default="", allow_blank=True, help_text="column=value")
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=ById.max_page_size)


class LabelSerializer(serializers.Serializer[None]):
    label = serializers.CharField(  # type: ignore[assignment]
        help_text="A design's code, noprado or nodocument"
    )
    side = serializers.ChoiceField(Side.values, default="", allow_blank=True, allow_null=True)
    version = serializers.IntegerField(default=None, allow_null=True)


class PairSerializer(serializers.Serializer[None]):
    scan = serializers.IntegerField()


PAGE = inline_serializer(
    "ScanPage",
    {
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": ScanSerializer(many=True),
    },
)


@extend_schema(parameters=[FilterSerializer], responses=PAGE)
@api_view(["GET"])
def scan_list(request: Request, name: str) -> Response:
    dataset = dataset_for(user_of(request), name)
    filters = validated(FilterSerializer, request.GET.dict(), request)
    pages = ById()
    page = pages.paginate_queryset(loaded(filtered(dataset, filters)), request)
    return pages.get_paginated_response(represent(page or []))


@extend_schema(request=None, responses={200: ScanSerializer, 204: None})
@api_view(["POST"])
def next_scan(request: Request, name: str) -> Response:
    user = user_of(request)
    scan_id = queue.lease_next(dataset_for(user, name), user)
    return Response(status=204) if scan_id is None else Response(represent_one(scan_id))


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def release(request: Request, name: str) -> Response:
    user = user_of(request)
    queue.release(dataset_for(user, name), user)
    return Response(status=204)


@extend_schema(responses=ScanSerializer)
@api_view(["GET"])
def detail(request: Request, pk: int) -> Response:
    return Response(represent_one(scan_for(user_of(request), pk).pk))


@extend_schema(request=LabelSerializer, responses=ScanSerializer)
@api_view(["PUT"])
def label(request: Request, pk: int) -> Response:
    user = user_of(request)
    scan = scan_for(user, pk)
    sent = validated(LabelSerializer, request.data, request)
    set_label(scan.pk, Decision.parse(sent["label"], sent["side"] or ""), user, sent["version"])
    return Response(represent_one(scan.pk))


@returns_jpeg
@api_view(["GET"])
def image(request: Request, pk: int) -> HttpResponse:
    scan = scan_for(user_of(request), pk)
    return jpeg_response(scan.stored.picture().rgb(wanted_size(request, SHOWN_AT)))


@returns_jpeg
@api_view(["GET"])
def straightened(request: Request, pk: int) -> HttpResponse:
    scan = scan_for(user_of(request), pk)
    if scan.quad is None:
        raise Http404("This scan's corners are not known.")
    return jpeg_response(
        flat_view(scan.stored.picture(), scan.quad, wanted_size(request, SHOWN_AT))
    )


class Promotion(APIView):
    @extend_schema(request=None, responses=ScanSerializer)
    def put(self, request: Request, pk: int) -> Response:
        promotion.promote(scan_for(user_of(request), pk, Role.REVIEWER))
        return Response(represent_one(pk))

    @extend_schema(responses={200: ScanSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        promotion.demote(scan_for(user_of(request), pk, Role.REVIEWER))
        return Response(represent_one(pk))


class Pairing(APIView):
    @extend_schema(request=PairSerializer, responses=ScanSerializer)
    def put(self, request: Request, pk: int) -> Response:
        user = user_of(request)
        scan = scan_for(user, pk)
        sheets.pair(scan, scan_for(user, validated(PairSerializer, request.data, request)["scan"]))
        return Response(represent_one(pk))

    @extend_schema(responses={200: ScanSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        sheets.unpair(scan_for(user_of(request), pk))
        return Response(represent_one(pk))
