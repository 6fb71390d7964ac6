"""Endpoints that run a method."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.identifying import MAX_TOP, identify_picture, load_method
from classifier.lookalikes import lookalikes
from classifier.methods import METHODS
from classifier.vision.matcher import Hints
from classifier.web import PictureSerializer, bytes_of
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.web import user_of, validated
from labeler import access, datasets
from labeler.api.schemas import GuessSerializer, QuadField
from labeler.suggestions import TOP
from prado.api.representation import ReferenceSerializer
from prado.catalog import design_or_404


class IdentifySerializer(PictureSerializer):
    dataset = serializers.CharField(default="", allow_blank=True)
    method = serializers.ChoiceField(list(METHODS), default="", allow_blank=True)
    issuer = serializers.CharField(default="", allow_blank=True)
    category = serializers.CharField(default="", allow_blank=True)
    year = serializers.IntegerField(default=None, allow_null=True)
    top = serializers.IntegerField(default=TOP, min_value=1, max_value=MAX_TOP)


class FoundSerializer(GuessSerializer):
    quad = QuadField(allow_null=True)
    twins = serializers.BooleanField()
    candidates = GuessSerializer(many=True)


class IdentifiedSerializer(FoundSerializer):
    file = serializers.CharField()
    page = serializers.IntegerField()
    further = FoundSerializer(many=True)


class NewJobSerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(list(datasets.JOBS))


@extend_schema(request=IdentifySerializer, responses=IdentifiedSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def identify(request: Request) -> Response:
    fields = {**request.GET.dict(), **request.POST.dict(), **request.FILES.dict()}
    sent = validated(IdentifySerializer, fields, request)
    dataset = access.dataset_for(user_of(request), sent["dataset"]) if sent["dataset"] else None
    data = bytes_of(sent["file"])
    hints = Hints(sent["issuer"].upper(), sent["category"].upper(), sent["year"])
    method = load_method(sent["method"], dataset)
    return Response(
        identify_picture(method, sent["file"].name, data, sent["page"], hints, sent["top"])
    )


@extend_schema(request=NewJobSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def start_job(request: Request, name: str) -> Response:
    user = user_of(request)
    dataset = access.dataset_for(user, name, Role.ADMIN)
    kind = validated(NewJobSerializer, request.data, request)["kind"]
    return accepted(datasets.start_job(kind, dataset, user))


class LookalikeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(source="other.design.code")
    title = serializers.CharField(source="other.design.title")
    own = ReferenceSerializer()
    other = ReferenceSerializer()
    regions = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="Left, top, right and bottom, as shares of the other picture's size",
    )


@extend_schema(responses=LookalikeSerializer(many=True))
@api_view(["GET"])
def design_lookalikes(request: Request, code: str) -> Response:
    return Response(LookalikeSerializer(lookalikes(design_or_404(code)), many=True).data)
