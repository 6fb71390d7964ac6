"""Endpoints for datasets as a whole."""

from typing import Any

from django.db.models import Count, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core import uploads
from idcurate.core.api import ImportSerializer, JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.web import StaffWrites, user_of, validated
from labeler import datasets
from labeler.models import Dataset, Scan
from prado.catalog import design_or_404


class DatasetSerializer(serializers.Serializer[Dataset]):
    name = serializers.CharField()
    scans = serializers.IntegerField(read_only=True)
    suggested = serializers.IntegerField(read_only=True)
    labelled = serializers.IntegerField(read_only=True)

    def to_representation(self, instance: Dataset) -> dict[str, Any]:
        return {"name": instance.name, **datasets.counts(instance)}

    def create(self, validated_data: dict[str, Any]) -> Dataset:
        return datasets.create(validated_data["name"], self.context["request"].user)


class ScanImportSerializer(ImportSerializer):
    labels_from_folders = serializers.BooleanField(default=False)


class DatasetList(generics.ListCreateAPIView[Dataset]):
    queryset = Dataset.objects.none()
    serializer_class = DatasetSerializer
    permission_classes = [StaffWrites]

    def get_queryset(self) -> QuerySet[Dataset]:
        return datasets.visible_to(user_of(self.request))


@extend_schema(responses=DatasetSerializer)
@api_view(["GET"])
def detail(request: Request, name: str) -> Response:
    return Response(DatasetSerializer(datasets.dataset_for(user_of(request), name)).data)


@extend_schema(request=ScanImportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def start_import(request: Request, name: str) -> Response:
    dataset = datasets.dataset_for(user_of(request), name, Role.ADMIN)
    sent = validated(ScanImportSerializer, request.data, request)
    title = f"Import scans into {dataset}"
    upload = sent.pop("upload")
    return accepted(
        uploads.start_import(upload, "import_scans", title, dataset_id=dataset.pk, **sent)
    )


class UsageSerializer(serializers.Serializer[None]):
    dataset = serializers.CharField()
    scans = serializers.IntegerField()


@extend_schema(responses=UsageSerializer(many=True))
@api_view(["GET"])
def design_usage(request: Request, code: str) -> Response:
    """How many scans carry the design, in each of the caller's datasets."""
    design, visible = design_or_404(code), datasets.visible_to(user_of(request))
    scans = Scan.objects.filter(label__design=design, dataset__in=visible)
    rows = scans.values_list("dataset__name").annotate(Count("pk")).order_by("dataset__name")
    return Response([{"dataset": name, "scans": count} for name, count in rows])
