"""Start and withdraw automatic labelling, and read what its sample shows."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.autolabel import checking
from classifier.autolabel.strategy import start
from classifier.web import seat_for
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.web import user_of, validated
from labeler.models import Dataset, State


class SpotCheckSerializer(serializers.Serializer[Any]):
    pile = serializers.IntegerField(help_text="Filter by it to work through the sample")
    created = serializers.DateTimeField()
    population = serializers.IntegerField(help_text="The automatic labels that it was drawn from")
    size = serializers.IntegerField()
    right = serializers.IntegerField()
    waiting = serializers.IntegerField()
    least_right = serializers.FloatField(
        allow_null=True, help_text="A share, at 95% confidence, once none is waiting"
    )
    statement = serializers.CharField()


class AutolabelSerializer(serializers.Serializer[Any]):
    automatic = serializers.IntegerField()
    unknown = serializers.IntegerField(help_text="Open scans that no method knows")
    sample = SpotCheckSerializer(allow_null=True)


class NewSampleSerializer(serializers.Serializer[None]):
    size = serializers.IntegerField(
        default=checking.SAMPLE_SIZE, min_value=1, max_value=checking.MAX_SAMPLE_SIZE
    )


class Autolabel(APIView):
    @extend_schema(responses=AutolabelSerializer)
    def get(self, request: Request, name: str) -> Response:
        return _standing(seat_for(request, name).dataset)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        return accepted(start(seat_for(request, name, Role.ADMIN).dataset, user_of(request)))

    @extend_schema(responses={200: AutolabelSerializer})
    def delete(self, request: Request, name: str) -> Response:
        checking.withdraw(dataset := seat_for(request, name, Role.ADMIN).dataset)
        return _standing(dataset)


@extend_schema(request=NewSampleSerializer, responses={201: AutolabelSerializer})
@api_view(["POST"])
def draw_sample(request: Request, name: str) -> Response:
    dataset = seat_for(request, name).dataset
    checking.draw(dataset, validated(NewSampleSerializer, request.data, request)["size"])
    return _standing(dataset, status=201)


def _standing(dataset: Dataset, status: int = 200) -> Response:
    unknown = dataset.scans.filter(state=State.OPEN, suggested=None, probability__isnull=False)
    standing = {
        "automatic": dataset.scans.filter(state=State.AUTOMATIC).count(),
        "unknown": unknown.count(),
        "sample": checking.latest(dataset),
    }
    return Response(AutolabelSerializer(standing).data, status)
