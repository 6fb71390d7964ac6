"""Endpoints that take a filter: list scans, lease them, or change them all."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.rest import ById
from idcurate.core.web import parsed, user_of
from labeler import queue, selections
from labeler.access import LARGEST_ID, seat_in
from labeler.api import representation
from labeler.api.schemas import (
    BriefScanSerializer,
    CountsSerializer,
    OfferedDesignSerializer,
    ScanSerializer,
)
from labeler.filters import FilterSerializer, filtered, with_places
from labeler.models import State
from labeler.moving import start_moving
from prado.models import Design


class ByPlace(ById):
    ordering = "place"


class PageSerializer(FilterSerializer):
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=ById.max_page_size)
    brief = serializers.BooleanField(required=False, help_text="Only what a thumbnail needs")


class NextSerializer(FilterSerializer):
    order = serializers.ChoiceField(list(queue.ORDERS), default="imported")
    after = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_ID)


class ScreenfulSerializer(FilterSerializer):
    size = serializers.IntegerField(default=50, min_value=1, max_value=200)
    after = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_ID)


class GridSerializer(serializers.Serializer[None]):
    design = OfferedDesignSerializer()
    position = serializers.IntegerField(
        help_text="As `after`, it stays on this design; add 1 to skip it"
    )
    scans = BriefScanSerializer(many=True)


class WaitingSerializer(CountsSerializer):
    label = serializers.CharField()  # type: ignore[assignment]
    position = serializers.IntegerField()


class PileSerializer(CountsSerializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    left = serializers.IntegerField(help_text="Those that still wait for the caller")


class MoveSerializer(serializers.Serializer[None]):
    to = serializers.CharField()


PAGE = inline_serializer(
    "ScanPage",
    {
        "next": serializers.URLField(allow_null=True),
        "previous": serializers.URLField(allow_null=True),
        "results": ScanSerializer(many=True),
    },
)


@extend_schema(parameters=[PageSerializer], responses=PAGE)
@api_view(["GET"])
def scan_list(request: Request, name: str) -> Response:
    seat = seat_in(user_of(request), name)
    asked = parsed(PageSerializer, request.GET)
    pages, scans = ByPlace(), with_places(filtered(seat.listed_scans(), asked))
    if asked.get("brief"):
        return pages.get_paginated_response(
            representation.brief(seat, pages.paginate_queryset(scans, request) or [])
        )
    page = pages.paginate_queryset(representation.loaded(scans), request) or []
    return pages.get_paginated_response(representation.full(seat, page))


@extend_schema(parameters=[FilterSerializer], responses=CountsSerializer)
@api_view(["GET"])
def scan_count(request: Request, name: str) -> Response:
    scans = seat_in(user_of(request), name).listed_scans()
    return Response({"scans": filtered(scans, parsed(FilterSerializer, request.GET)).count()})


@extend_schema(
    parameters=[NextSerializer], request=None, responses={200: ScanSerializer, 204: None}
)
@api_view(["POST"])
def next_scan(request: Request, name: str) -> Response:
    seat = seat_in(user_of(request), name)
    asked = parsed(NextSerializer, request.GET)
    order, after = asked.pop("order"), asked.pop("after")
    scan_id = queue.lease_next(seat, asked, order, after)
    return Response(status=204) if scan_id is None else Response(representation.one(seat, scan_id))


class Grid(APIView):
    @extend_schema(parameters=[FilterSerializer], responses=WaitingSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        """The designs that scans wait under."""
        seat = seat_in(user_of(request), name)
        waiting = queue.waiting_by_design(seat, parsed(FilterSerializer, request.GET))
        designs = Design.objects.order_by("key").values_list("pk", "code")
        return Response(
            [
                {"label": code, "position": pk, "scans": waiting[pk]}
                for pk, code in designs
                if pk in waiting
            ]
        )

    @extend_schema(
        parameters=[ScreenfulSerializer], request=None, responses={200: GridSerializer, 204: None}
    )
    def post(self, request: Request, name: str) -> Response:
        """Lease a screenful of scans that share a suggested design, or a label to confirm."""
        seat = seat_in(user_of(request), name)
        asked = parsed(ScreenfulSerializer, request.GET)
        size, after = asked.pop("size"), asked.pop("after")
        design_id, scans = queue.lease_screenful(seat, asked, size, after)
        if not scans:
            return Response(status=204)
        design = representation.design(seat, design_id)
        return Response(
            {"design": design, "position": design_id, "scans": representation.brief(seat, scans)}
        )


@extend_schema(responses=PileSerializer)
@api_view(["GET"])
def pile(request: Request, name: str, pk: int) -> Response:
    seat = seat_in(user_of(request), name)
    title = get_object_or_404(seat.dataset.piles, pk=pk).title
    scans, left = filtered(seat.listed_scans(), {"pile": pk}), queue.to_do(seat, {"pile": pk})
    return Response({"id": pk, "title": title, "scans": scans.count(), "left": left.count()})


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def release(request: Request, name: str) -> Response:
    queue.release(seat_in(user_of(request), name))
    return Response(status=204)


@extend_schema(parameters=[FilterSerializer], request=None, responses={200: CountsSerializer})
@api_view(["PUT", "DELETE"])
def exclusion(request: Request, name: str) -> Response:
    """PUT excludes the scans of a filter, and DELETE restores them."""
    seat = seat_in(user_of(request), name, Role.REVIEWER)
    seat.require_unarchived()
    filters = parsed(FilterSerializer, request.GET)
    if request.method == "PUT":
        return Response({"scans": selections.exclude(filtered(seat.listed_scans(), filters))})
    excluded = filtered(seat.listed_scans(), {**filters, "state": State.EXCLUDED})
    return Response({"scans": selections.restore(excluded)})


@extend_schema(
    parameters=[FilterSerializer], request=MoveSerializer, responses={202: JobSerializer}
)
@api_view(["POST"])
def move(request: Request, name: str) -> Response:
    seat = seat_in(user_of(request), name, Role.ADMIN)
    there = seat_in(seat.user, parsed(MoveSerializer, request.data)["to"], Role.ADMIN)
    seat.require_unarchived()
    there.require_unarchived()
    scans = filtered(seat.listed_scans(), parsed(FilterSerializer, request.GET))
    return accepted(start_moving(seat, scans, there.dataset))
