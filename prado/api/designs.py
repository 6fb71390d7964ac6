"""Endpoints to browse and edit designs."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view, inline_serializer
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core.web import StaffWrites, validated
from prado import catalog, editing, explorer, health
from prado.api.representation import DesignPageSerializer, DesignSerializer, ReferenceSerializer
from prado.models import Design

HEALTH_SHOWN = 200


class SearchSerializer(serializers.Serializer[None]):
    q = serializers.CharField(default="", allow_blank=True, max_length=200)
    issuer = serializers.CharField(default="", allow_blank=True)
    category = serializers.CharField(default="", allow_blank=True)
    type = serializers.CharField(default="", allow_blank=True)
    year = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=9999)
    state = serializers.ChoiceField(list(explorer.STATES), default="current")


class ChoiceSerializer(serializers.Serializer[None]):
    value = serializers.CharField()
    name = serializers.CharField()
    count = serializers.IntegerField()


class MergeSerializer(serializers.Serializer[None]):
    into = serializers.CharField()


class SomeDesignsSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    results = DesignSerializer(many=True)


class IdenticalSerializer(serializers.Serializer[Any]):
    codes = serializers.ListField(child=serializers.CharField())
    reference = ReferenceSerializer()


class HealthSerializer(serializers.Serializer[Any]):
    no_reference = SomeDesignsSerializer()
    thumbnails_only = SomeDesignsSerializer()
    unsorted_pictures = SomeDesignsSerializer()
    identical = IdenticalSerializer(many=True)


class Ranked(LimitOffsetPagination):
    default_limit = 60
    max_limit = 1000


@extend_schema_view(get=extend_schema(parameters=[SearchSerializer]))
class DesignList(generics.ListCreateAPIView[Design]):
    serializer_class = DesignSerializer
    pagination_class = Ranked
    permission_classes = [StaffWrites]

    def get_queryset(self) -> QuerySet[Design]:
        return explorer.search(validated(SearchSerializer, self.request.GET, self.request))


class DesignDetail(APIView):
    permission_classes = [StaffWrites]

    @extend_schema(responses=DesignPageSerializer)
    def get(self, request: Request, code: str) -> Response:
        return _page(code)

    @extend_schema(request=DesignPageSerializer, responses=DesignPageSerializer)
    def patch(self, request: Request, code: str) -> Response:
        changes = DesignPageSerializer(catalog.design_or_404(code), request.data, partial=True)
        changes.is_valid(raise_exception=True)
        changes.save()
        return _page(code)


class Merge(APIView):
    permission_classes = [StaffWrites]

    @extend_schema(request=MergeSerializer, responses=DesignPageSerializer)
    def put(self, request: Request, code: str) -> Response:
        into = validated(MergeSerializer, request.data, request)["into"]
        editing.merge(catalog.design_or_404(code), catalog.named(into))
        return _page(code)

    @extend_schema(responses={200: DesignPageSerializer})
    def delete(self, request: Request, code: str) -> Response:
        editing.unmerge(catalog.design_or_404(code))
        return _page(code)


@extend_schema(
    parameters=[SearchSerializer],
    responses=inline_serializer(
        "Facets", {f: ChoiceSerializer(many=True) for f in explorer.FACETS}
    ),
)
@api_view(["GET"])
def facets(request: Request) -> Response:
    return Response(explorer.facets(validated(SearchSerializer, request.GET, request)))


@extend_schema(responses=HealthSerializer)
@api_view(["GET"])
def catalog_health(request: Request) -> Response:
    lists = {
        name: {"count": find().count(), "results": find()[:HEALTH_SHOWN]}
        for name, find in health.FAULTS.items()
    }
    identical = [
        {"codes": sorted({each.design.code for each in group}), "reference": group[0]}
        for group in health.identical_groups()
    ]
    return Response(HealthSerializer({**lists, "identical": identical}).data)


def _page(code: str) -> Response:
    return Response(DesignPageSerializer(catalog.design_or_404(code)).data)
