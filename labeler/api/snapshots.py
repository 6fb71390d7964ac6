"""Endpoints for snapshots."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field, inline_serializer
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core import jobs
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.rest import ById
from idcurate.core.web import user_of, validated
from labeler import access, snapshot_changes, snapshots
from labeler.models import Snapshot
from labeler.splits import SPLITS


class SnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    class Meta:
        model = Snapshot
        fields = ["id", "name", "created", "seed", "shares", "automatic", "counts"]


CLASSES = inline_serializer(
    "SnapshotClass",
    {
        "label": serializers.CharField(),
        **{split: serializers.IntegerField() for split in SPLITS},
        "too_few": serializers.BooleanField(),
    },
    many=True,
)


class FullSnapshotSerializer(SnapshotSerializer):
    classes = serializers.SerializerMethodField()
    erased = serializers.SerializerMethodField()

    class Meta(SnapshotSerializer.Meta):
        fields = [*SnapshotSerializer.Meta.fields, "erased", "classes"]

    def get_erased(self, snapshot: Snapshot) -> int:
        return snapshot.entries.filter(erased=True).count()

    @extend_schema_field(CLASSES)
    def get_classes(self, snapshot: Snapshot) -> list[dict[str, Any]]:
        sizes = snapshots.class_sizes(snapshot.items)
        small = set(snapshots.too_few(sizes))
        return [
            {"label": label, **{name: scans[name] for name in SPLITS}, "too_few": label in small}
            for label, scans in sizes.items()
        ]


class NewSnapshotSerializer(serializers.Serializer[None]):
    name = serializers.CharField(default="", allow_blank=True)
    seed = serializers.IntegerField(default=0)
    shares = serializers.ListField(
        child=serializers.IntegerField(),
        default=None,
        allow_null=True,
        help_text="Percent for train, validation and test. By default, the latest snapshot's",
    )
    automatic = serializers.BooleanField(default=False, help_text="With automatic labels")


class SinceSerializer(serializers.Serializer[None]):
    since = serializers.IntegerField(help_text="The id of the snapshot to compare it with")


class KindSerializer(SinceSerializer):
    kind = serializers.ChoiceField(snapshot_changes.KINDS)
    cursor = serializers.CharField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=ById.max_page_size)


def _texts(*names: str) -> dict[str, Any]:
    return {name: serializers.CharField(allow_null=True, allow_blank=True) for name in names}


SWAP = {**_texts("was_label", "now_label"), "scans": serializers.IntegerField()}
COMPARISON = inline_serializer(
    "SnapshotComparison",
    {
        **{kind: serializers.IntegerField() for kind in snapshot_changes.KINDS},
        "swaps": inline_serializer("LabelSwap", SWAP, many=True),
    },
)
CHANGE = {
    "scan": serializers.IntegerField(),
    **_texts("file", "was_label", "was_side", "was_split", "now_label", "now_side", "now_split"),
}
CHANGES = inline_serializer(
    "SnapshotChanges",
    {**_texts("next", "previous"), "results": inline_serializer("ScanChange", CHANGE, many=True)},
)


class ByScan(ById):
    ordering = "scan"


class SnapshotList(generics.ListAPIView[Snapshot]):
    queryset = Snapshot.objects.none()
    serializer_class = SnapshotSerializer

    def get_queryset(self) -> QuerySet[Snapshot]:
        user = user_of(self.request)
        return snapshots.taken(access.dataset_for(user, self.kwargs["name"], Role.ADMIN))

    @extend_schema(request=NewSnapshotSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        user = user_of(request)
        dataset = access.dataset_for(user, name, Role.ADMIN)
        sent = validated(NewSnapshotSerializer, request.data, request)
        snapshots.check(dataset, sent["name"], sent["seed"], sent["shares"])
        title = f"Take a snapshot: {dataset}"
        return accepted(jobs.start("snapshot", title, user, dataset_id=dataset.pk, **sent))


class SnapshotDetail(generics.RetrieveDestroyAPIView[Snapshot]):
    queryset = Snapshot.objects.none()
    serializer_class = FullSnapshotSerializer

    def get_queryset(self) -> QuerySet[Snapshot]:
        return _administered(self.request)

    def perform_destroy(self, instance: Snapshot) -> None:
        access.seat_in(user_of(self.request), instance.dataset.name).require_unarchived()
        snapshots.delete(instance)


@extend_schema(parameters=[SinceSerializer], responses=COMPARISON)
@api_view(["GET"])
def comparison(request: Request, pk: int) -> Response:
    pair = _pair(request, pk)
    return Response({**snapshot_changes.counts(*pair), "swaps": snapshot_changes.swaps(*pair)})


@extend_schema(parameters=[KindSerializer], responses=CHANGES)
@api_view(["GET"])
def changes(request: Request, pk: int) -> Response:
    pair, pages = _pair(request, pk), ByScan()
    found = snapshot_changes.changes(*pair, validated(KindSerializer, request.GET, request)["kind"])
    return pages.get_paginated_response(pages.paginate_queryset(found, request))


def _administered(request: Request) -> QuerySet[Snapshot]:
    datasets = access.visible_to(user_of(request), Role.ADMIN)
    return Snapshot.objects.filter(complete=True, dataset__in=datasets)


def _pair(request: Request, pk: int) -> tuple[Snapshot, Snapshot]:
    new = get_object_or_404(_administered(request), pk=pk)
    since = validated(SinceSerializer, request.GET, request)["since"]
    return get_object_or_404(snapshots.taken(new.dataset), pk=since), new
