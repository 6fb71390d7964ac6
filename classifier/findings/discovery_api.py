"""Endpoints to look for new designs, and to name them."""

from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.findings import naming
from classifier.findings.api import MadePileSerializer, Pages, PagingSerializer, briefly, page_of
from classifier.findings.unknown import MOST_K, unknown
from classifier.models.findings import Discovery
from classifier.web import job_under_way, seat_for
from idcurate.core import audit, files, jobs
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.pictures import Picture
from idcurate.core.web import jpeg_response, returns_jpeg, validated, wanted_size
from labeler.access import Seat
from labeler.api.schemas import BriefScanSerializer
from labeler.groups import make_pile
from prado.models import REFERENCE_SIDE, Side

SCANS_SHOWN = 12


class DiscoverySerializer(serializers.Serializer[None]):
    id = serializers.IntegerField()
    size = serializers.IntegerField()
    design = serializers.CharField(allow_null=True, help_text="Its code, once it is named")
    picture = serializers.CharField(help_text="The reference that naming it gives")
    holders = serializers.IntegerField(help_text="How many that picture was made from")
    scans = BriefScanSerializer(many=True, help_text=f"{SCANS_SHOWN} of them, drawn at random")


class DiscoverSerializer(serializers.Serializer[None]):
    k = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MOST_K, help_text="For k-means"
    )


class NamingSerializer(serializers.Serializer[None]):
    label = serializers.CharField(max_length=500)  # type: ignore[assignment]
    new = serializers.BooleanField(source="is_new", help_text="False: the design exists")
    title = serializers.CharField(default="", allow_blank=True, max_length=500)
    side = serializers.ChoiceField(Side.choices, default="", allow_blank=True)


PAGE = page_of(
    "DiscoveryPage",
    DiscoverySerializer(many=True),
    unknown=serializers.IntegerField(help_text="How many scans a search would look at"),
    job=serializers.IntegerField(allow_null=True, help_text="Yours, if one is under way"),
)


class Discoveries(APIView):
    @extend_schema(parameters=[PagingSerializer], responses=PAGE)
    def get(self, request: Request, name: str) -> Response:
        """Those that wait for a name first, the largest on top."""
        seat, pages = seat_for(request, name), Pages()
        validated(PagingSerializer, request.GET, request)
        sized = _of(seat).select_related("design").annotate(size=Count("scans"))
        ordered = sized.alias(is_named=Q(design__isnull=False)).order_by("is_named", "-size", "pk")
        page = pages.paginate_queryset(ordered, request) or []
        response = pages.get_paginated_response([_described(seat, each) for each in page])
        response.data["unknown"] = unknown(seat.dataset).count()
        response.data["job"] = job_under_way(seat, "discover", "adopt_design")
        return response

    @extend_schema(request=DiscoverSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        seat, asked = seat_for(request, name), validated(DiscoverSerializer, request.data, request)
        title = f"Look for new designs: {name}"
        return accepted(
            jobs.start("discover", title, seat.user, dataset_id=seat.dataset.pk, **asked)
        )


@extend_schema(request=NamingSerializer, responses={202: JobSerializer})
@api_view(["PUT"])
def design(request: Request, name: str, pk: int) -> Response:
    """Name a group, or assign it to a design. Safe to repeat."""
    seat = seat_for(request, name)
    get_object_or_404(_of(seat), pk=pk)
    return accepted(naming.name(seat, pk, **validated(NamingSerializer, request.data, request)))


@returns_jpeg
@api_view(["GET"])
def picture(request: Request, name: str, pk: int) -> HttpResponse:
    seat = seat_for(request, name)
    discovery = get_object_or_404(_of(seat), pk=pk)
    audit.viewed(seat.user, seat.dataset.pk, discovery.best_id)
    stored = files.read(discovery.file)
    return jpeg_response(Picture(stored).rgb(wanted_size(request, REFERENCE_SIDE)))


@extend_schema(request=None, responses={201: MadePileSerializer})
@api_view(["POST"])
def pile(request: Request, name: str, pk: int) -> Response:
    """A group's scans, for the grid, the labeler or the list of scans."""
    seat = seat_for(request, name)
    scans = get_object_or_404(_of(seat), pk=pk).scans.values_list("pk", flat=True)
    return Response({"pile": make_pile(seat.dataset, f"Group {pk}", list(scans)).pk}, 201)


def _of(seat: Seat) -> QuerySet[Discovery]:
    """A group whose best scan has moved away has lost its picture."""
    return seat.dataset.discoveries.filter(best__dataset=seat.dataset)


def _described(seat: Seat, discovery: Any) -> dict[str, Any]:
    drawn = discovery.scans.order_by("lot").values_list("pk", flat=True)[:SCANS_SHOWN]
    return {
        "id": discovery.pk,
        "size": discovery.size,
        "design": discovery.design and discovery.design.code,
        "picture": reverse("api:discovery-picture", args=[seat.dataset.name, discovery.pk]),
        "holders": discovery.holders,
        "scans": list(briefly(seat, list(drawn)).values()),
    }
