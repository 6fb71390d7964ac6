"""Endpoints for the map, and for the scans that look like one."""

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.map import JOB, atlas
from classifier.web import job_under_way
from idcurate.core import jobs
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.web import user_of, validated
from labeler.access import LARGEST_ID, dataset_for, scan_for, seat_in
from labeler.api import representation
from labeler.api.schemas import BriefScanSerializer
from labeler.groups import make_pile
from labeler.queue import waiting_by_design

PILE_TITLE = "Picked on the map"
PILES_KEPT = 100
LARGEST_PILE = 50_000


def _numbers(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text)


POINTS = inline_serializer(
    "MapPoints",
    {
        "made": serializers.DateTimeField(allow_null=True),
        "job": serializers.IntegerField(allow_null=True, help_text="Yours that is drawing it"),
        "missing": serializers.IntegerField(help_text="Scans that are not on it"),
        "after": serializers.IntegerField(allow_null=True, help_text="Asks for the next part"),
        "labels": serializers.ListField(child=serializers.CharField()),
        "scan": _numbers("Ids, in order. The other lists follow this one"),
        "x": _numbers(f"From 0 to {atlas.SIDE}"),
        "y": _numbers(f"From 0 to {atlas.SIDE}"),
        "label": _numbers("A place in `labels`, or -1"),
        "suggested": _numbers("A place in `labels`, or -1"),
    },
)
PILE = inline_serializer(
    "MapPile",
    {
        "pile": serializers.IntegerField(help_text="For the filter `pile`"),
        "scans": serializers.IntegerField(),
        "for_grid": serializers.IntegerField(help_text="Those that the grid has a design for"),
    },
)


class PickedSerializer(serializers.Serializer[None]):
    scans = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        allow_empty=False,
        max_length=LARGEST_PILE,
        error_messages={"max_length": f"Pick at most {LARGEST_PILE:,} at once."},
    )


class PartSerializer(serializers.Serializer[None]):
    after = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_ID)


class LimitSerializer(serializers.Serializer[None]):
    limit = serializers.IntegerField(default=50, min_value=1, max_value=500)


class AlikeSerializer(BriefScanSerializer):
    similarity = serializers.FloatField()


class Map(APIView):
    @extend_schema(parameters=[PartSerializer], responses=POINTS)
    def get(self, request: Request, name: str) -> Response:
        seat = seat_in(user_of(request), name, Role.REVIEWER)
        after = validated(PartSerializer, request.GET, request)["after"]
        return Response({**atlas.points(seat.dataset, after), "job": job_under_way(seat, JOB)})

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Draw it, or draw it again."""
        user = user_of(request)
        dataset = dataset_for(user, name, Role.REVIEWER)
        return accepted(jobs.start(JOB, f"Draw the map: {dataset}", user, dataset_id=dataset.pk))


@extend_schema(request=PickedSerializer, responses={201: PILE})
@api_view(["POST"])
def pick(request: Request, name: str) -> Response:
    """Keep a set of scans, for the grid, the labeler and the browser of scans to filter by."""
    seat = seat_in(user_of(request), name, Role.REVIEWER)
    pile = make_pile(
        seat.dataset, PILE_TITLE, validated(PickedSerializer, request.data, request)["scans"]
    )
    for old in seat.dataset.piles.filter(title=PILE_TITLE).order_by("-pk")[PILES_KEPT:]:
        old.delete()
    for_grid = sum(waiting_by_design(seat, {"pile": pile.pk}).values())
    return Response({"pile": pile.pk, "scans": pile.scans.count(), "for_grid": for_grid}, 201)


@extend_schema(parameters=[LimitSerializer], responses=AlikeSerializer(many=True))
@api_view(["GET"])
def alike(request: Request, pk: int) -> Response:
    """The scans that look most like this one, the nearest first. 409 until it is on the map."""
    seat, scan = scan_for(user_of(request), pk, Role.REVIEWER)
    found = atlas.nearest(scan, validated(LimitSerializer, request.GET, request)["limit"])
    described = representation.brief(seat, [other for other, _ in found])
    return Response(
        [
            {**summary, "similarity": round(similarity, 3)}
            for summary, (_, similarity) in zip(described, found, strict=True)
        ]
    )
