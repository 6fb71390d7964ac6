"""Endpoints for datasets as a whole."""

from typing import Any

from django.db.models import Count, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core import audit, uploads
from idcurate.core.api import ImportSerializer, JobSerializer, accepted
from idcurate.core.models import Event, Role
from idcurate.core.web import StaffWrites, user_of, validated
from labeler import access, datasets, selections, zones
from labeler.erasure.erasing import start_deleting
from labeler.models import Dataset, Scan
from prado.catalog import design_or_404

SETTINGS = [
    "name",
    "overlap",
    "gold_share",
    "archived",
    "retention_days",
    "legal_hold",
    "keeps_zone_text",
]


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    scans = serializers.IntegerField(read_only=True)
    suggested = serializers.IntegerField(read_only=True)
    labelled = serializers.IntegerField(read_only=True, help_text="With a checked label")
    automatic = serializers.IntegerField(read_only=True, help_text="With an automatic label")
    conflicts = serializers.IntegerField(read_only=True)
    excluded = serializers.IntegerField(read_only=True)

    class Meta:
        model = Dataset
        fields = [*SETTINGS, *datasets.Counts.__annotations__]

    def to_representation(self, instance: Dataset) -> dict[str, Any]:
        return {**{name: getattr(instance, name) for name in SETTINGS}, **datasets.counts(instance)}

    def create(self, validated_data: dict[str, Any]) -> Dataset:
        dataset = datasets.create(validated_data["name"], self.context["request"].user)
        return self.update(dataset, validated_data)

    def update(self, instance: Dataset, validated_data: dict[str, Any]) -> Dataset:
        keeping = {"retention_days": instance.retention_days, "legal_hold": instance.legal_hold}
        kept_text, user = instance.keeps_zone_text, self.context["request"].user
        dataset = super().update(instance, validated_data)
        if dataset.keeps_zone_text != kept_text:
            zones.follow_choice(dataset, user)
        if (now := {name: getattr(dataset, name) for name in keeping}) != keeping:
            audit.record(Event.Action.RETENTION, user, dataset.pk, **now)
        selections.shrink_overlap(dataset)
        if validated_data.get("archived") is False and dataset.scans.exists():
            datasets.start_job("suggest", dataset)  # the catalog may have changed meanwhile
        return dataset


class ScanImportSerializer(ImportSerializer):
    labels_from_folders = serializers.BooleanField(default=False)


class DatasetList(generics.ListCreateAPIView[Dataset]):
    queryset = Dataset.objects.none()
    serializer_class = DatasetSerializer
    permission_classes = [StaffWrites]

    def get_queryset(self) -> QuerySet[Dataset]:
        return access.visible_to(user_of(self.request))


class DatasetDetail(APIView):
    @extend_schema(responses=DatasetSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(DatasetSerializer(access.dataset_for(user_of(request), name)).data)

    @extend_schema(request=DatasetSerializer, responses=DatasetSerializer)
    def patch(self, request: Request, name: str) -> Response:
        dataset = access.dataset_for(user_of(request), name, Role.ADMIN)
        changes = DatasetSerializer(
            dataset, request.data, partial=True, context={"request": request}
        )
        changes.is_valid(raise_exception=True)
        changes.save()
        return Response(changes.data)

    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, name: str) -> Response:
        user = user_of(request)
        return accepted(start_deleting(access.dataset_for(user, name, Role.ADMIN), user))


@extend_schema(request=ScanImportSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def start_import(request: Request, name: str) -> Response:
    seat = access.seat_in(user_of(request), name, Role.ADMIN)
    seat.require_unarchived()
    dataset = seat.dataset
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
    design, visible = design_or_404(code), access.visible_to(user_of(request))
    scans = Scan.objects.filter(design=design, dataset__in=visible)
    rows = scans.values_list("dataset__name").annotate(Count("pk")).order_by("dataset__name")
    return Response([{"dataset": name, "scans": count} for name, count in rows])
