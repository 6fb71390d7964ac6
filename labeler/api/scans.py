"""Endpoints for one scan, apart from its label."""

from typing import Any

import cv2
import numpy as np
from django.http import Http404, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core import audit
from idcurate.core.geometry import Quad, flat_view
from idcurate.core.models import Role
from idcurate.core.web import jpeg_response, returns_jpeg, user_of, validated, wanted_size
from labeler import promotion, remarks, sheets
from labeler.access import Seat, scan_for
from labeler.api import representation
from labeler.api.schemas import QuadField, ScanSerializer
from labeler.models import Scan

SHOWN_AT = 1200
FARTHEST_CORNER = 1e6


class CornersField(QuadField):
    def to_internal_value(self, data: Any) -> Quad:
        quad: Quad = super().to_internal_value(data)
        corners = np.array(quad, np.float32)
        usable = len(quad) == 4 and bool(np.all(np.abs(corners) < FARTHEST_CORNER))
        if not (usable and cv2.isContourConvex(corners) and cv2.contourArea(corners, True) > 16):
            raise serializers.ValidationError("Give four corners, clockwise, that do not cross.")
        return quad


class EditSerializer(serializers.Serializer[None]):
    quad = CornersField(source="corners", required=False, allow_null=True)
    unframed = serializers.BooleanField(source="marked_unframed", required=False)
    for_testing = serializers.BooleanField(required=False)
    odd = serializers.BooleanField(source="is_odd", required=False)
    note = serializers.CharField(required=False, allow_blank=True, max_length=2000)
    tags = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)
    issuer = serializers.CharField(required=False, allow_blank=True, max_length=20)
    year = serializers.IntegerField(required=False, allow_null=True, min_value=1800, max_value=2999)
    version = serializers.IntegerField(required=False, allow_null=True)

    def validate_tags(self, tags: list[str]) -> list[str]:
        return sorted(set(tags))

    def validate_issuer(self, issuer: str) -> str:
        return issuer.upper()


class PreviewSerializer(serializers.Serializer[None]):
    quad = CornersField()


class PairSerializer(serializers.Serializer[None]):
    scan = serializers.IntegerField()


class ScanDetail(APIView):
    @extend_schema(responses=ScanSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(representation.one(scan_for(user_of(request), pk)[0], pk))

    @extend_schema(request=EditSerializer, responses=ScanSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        seat, _ = scan_for(user_of(request), pk)
        changes = validated(EditSerializer, request.data, request, partial=True)
        remarks.edit(seat, pk, changes, changes.pop("version", None))
        return Response(representation.one(seat, pk))


@returns_jpeg
@api_view(["GET"])
def image(request: Request, pk: int) -> HttpResponse:
    scan = _looked_at(request, pk)
    return jpeg_response(scan.stored.picture().rgb(wanted_size(request, SHOWN_AT)))


@returns_jpeg
@extend_schema(parameters=[OpenApiParameter("quad", description="Other corners, as JSON")])
@api_view(["GET"])
def straightened(request: Request, pk: int) -> HttpResponse:
    scan = _looked_at(request, pk)
    quad = _previewed(request) if "quad" in request.GET else scan.quad
    if quad is None:
        raise Http404("This scan's corners are not known.")
    return jpeg_response(flat_view(scan.stored.picture(), quad, wanted_size(request, SHOWN_AT)))


class Switch(APIView):
    """Something that PUT turns on and DELETE turns off."""

    role = Role.REVIEWER
    turns_off_when_archived = False

    def turn(self, seat: Seat, scan: Scan, on: bool) -> None:
        raise NotImplementedError

    @extend_schema(request=None, responses=ScanSerializer)
    def put(self, request: Request, pk: int) -> Response:
        return self._answer(pk, on=True)

    @extend_schema(responses={200: ScanSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        return self._answer(pk, on=False)

    def _answer(self, pk: int, on: bool) -> Response:
        seat, scan = scan_for(user_of(self.request), pk, self.role)
        if on or not self.turns_off_when_archived:
            seat.require_unarchived()
        self.turn(seat, scan, on)
        return Response(representation.one(seat, pk))


class Promotion(Switch):
    """Use a checked scan as a reference in its own dataset."""

    def turn(self, seat: Seat, scan: Scan, on: bool) -> None:
        (promotion.promote if on else promotion.demote)(scan)


class Sharing(Switch):
    """Share a scan's reference with every dataset. All users can then see the holder's picture."""

    role = Role.ADMIN
    turns_off_when_archived = True

    def turn(self, seat: Seat, scan: Scan, on: bool) -> None:
        promotion.set_shared(seat, scan, on)


class Gold(Switch):
    """Give a checked scan to annotators unannounced, to measure them."""

    def turn(self, seat: Seat, scan: Scan, on: bool) -> None:
        remarks.set_gold(scan, on)


@extend_schema_view(put=extend_schema(request=PairSerializer))
class Pairing(Switch):
    """Make this scan and another one document."""

    role = Role.ANNOTATOR

    def turn(self, seat: Seat, scan: Scan, on: bool) -> None:
        if on:
            other = validated(PairSerializer, self.request.data, self.request)["scan"]
            sheets.pair(scan, scan_for(seat.user, other)[1])
        else:
            sheets.unpair(scan)


def _looked_at(request: Request, pk: int) -> Scan:
    seat, scan = scan_for(user_of(request), pk)
    audit.viewed(seat.user, scan.dataset_id, pk)
    return scan


def _previewed(request: Request) -> Quad:
    quad = serializers.JSONField(binary=True).run_validation(request.GET["quad"])
    return list(validated(PreviewSerializer, {"quad": quad}, request)["quad"])
