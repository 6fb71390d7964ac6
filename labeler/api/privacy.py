"""Endpoints for erasure, retention and the audit log. They are for a dataset's admins."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core.api import JobSerializer, accepted
from idcurate.core.errors import UsageError
from idcurate.core.models import Event, Role
from idcurate.core.rest import NewestFirst
from idcurate.core.web import user_of, validated
from labeler import access
from labeler.access import LARGEST_ID, Seat
from labeler.api import representation
from labeler.api.schemas import BriefScanSerializer, CountsSerializer
from labeler.erasure import choosing, copies, erasing, retention
from labeler.models import Erasure, Scan
from labeler.models.datasets import LONGEST_RETENTION

MOST_SHOWN, MOST_NAMED = 200, 10_000


class ChoiceSerializer(serializers.Serializer[None]):
    scans = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        default=list,
        max_length=MOST_NAMED,
    )
    documents = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MOST_NAMED,
        help_text="As a labels file named them",
    )


class NewErasureSerializer(ChoiceSerializer):
    only = serializers.BooleanField(
        default=False, help_text="Without their documents' other scans, and copies of the photos"
    )


class SearchSerializer(ChoiceSerializer):
    text = serializers.CharField(
        default="", max_length=500, help_text="A document's id or number, or part of a name"
    )


class FoundScanSerializer(BriefScanSerializer):
    dataset = serializers.CharField()
    similar = serializers.BooleanField(help_text="It only looks like the same document")
    sure = serializers.BooleanField(help_text="False too where `text` found several documents")


class CopySerializer(serializers.Serializer[None]):
    kind = serializers.CharField(help_text="export, model or backup")
    created = serializers.DateTimeField()
    person = serializers.CharField()
    path = serializers.CharField(allow_null=True, help_text="Null for a download")


class ErasureSerializer(serializers.ModelSerializer[Erasure]):
    copies = serializers.SerializerMethodField(help_text="What left idcurate with them in it")

    class Meta:
        model = Erasure
        fields = ["id", "reason", "person", "created", "finished", "counts", "copies"]

    @extend_schema_field(CopySerializer(many=True))
    def get_copies(self, erasure: Erasure) -> list[dict[str, Any]]:
        own = {None, *_administered(self.context["request"]).values_list("pk", flat=True)}
        return [copies.described(event) for event in copies.of(erasure) if event.dataset in own]


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        fields = ["id", "created", "person", "action", "scan", "details"]


class LogFilterSerializer(serializers.Serializer[None]):
    action = serializers.ChoiceField(Event.Action.choices, required=False)
    person = serializers.CharField(required=False)
    scan = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


class AgeSerializer(serializers.Serializer[None]):
    days = serializers.IntegerField(min_value=1, max_value=LONGEST_RETENTION)


class ErasureList(generics.ListAPIView[Erasure]):
    queryset = Erasure.objects.none()
    serializer_class = ErasureSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Erasure]:
        return _seat(self.request, self.kwargs["name"]).dataset.erasures.defer("marks")

    @extend_schema(request=NewErasureSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Also their copies in the other datasets that the caller is an admin of."""
        seat, sent = _seat(request, name), validated(NewErasureSerializer, request.data, request)
        if not (ids := _named(request, seat, sent)):
            raise UsageError("Name some scans or documents.")
        ids = ids if sent["only"] else choosing.whole_documents(ids, _administered(request))
        erasure = erasing.order(seat.user, ids, Erasure.Reason.REQUEST)
        return accepted(erasing.start(seat.user, erasure))


@extend_schema(request=SearchSerializer, responses=FoundScanSerializer(many=True))
@api_view(["POST"])
def preview(request: Request, name: str) -> Response:
    """What an erasure would take. A POST, so that no name gets into a proxy's log."""
    seat, within = _seat(request, name), _administered(request)
    sent = validated(SearchSerializer, request.data, request)
    ids = _named(request, seat, sent) | choosing.of_text(sent["text"], seat.dataset, MOST_SHOWN + 1)
    if len(ids) <= MOST_SHOWN:
        ids = choosing.whole_documents(ids, within)
    if len(ids) > MOST_SHOWN:
        raise UsageError(f"That is more than {MOST_SHOWN} scans. Narrow it down.")
    is_one = not sent["text"] or ids == choosing.whole_documents(set(sorted(ids)[:1]), within)
    sure = ids if is_one else set()
    shown = ids | set(sorted(choosing.similar(ids, within))[:MOST_SHOWN])
    scans = list(Scan.objects.filter(pk__in=shown).select_related("dataset").order_by("pk"))
    return Response(
        [
            {
                **brief,
                "dataset": scan.dataset.name,
                "similar": scan.pk not in ids,
                "sure": scan.pk in sure,
            }
            for scan, brief in zip(scans, representation.brief(seat, scans), strict=True)
        ]
    )


@extend_schema(parameters=[AgeSerializer], responses=CountsSerializer)
@api_view(["GET"])
def expired(request: Request, name: str) -> Response:
    """How many scans a retention period would erase now."""
    dataset = _seat(request, name).dataset
    days = validated(AgeSerializer, request.GET, request)["days"]
    return Response({"scans": retention.older_than(days, dataset).count()})


@extend_schema(parameters=[LogFilterSerializer])
class AuditLog(generics.ListAPIView[Event]):
    queryset = Event.objects.none()
    serializer_class = EventSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Event]:
        dataset = _seat(self.request, self.kwargs["name"]).dataset
        asked = validated(LogFilterSerializer, self.request.GET, self.request)
        return Event.objects.filter(dataset=dataset.pk, **asked)


def _seat(request: Request, name: str) -> Seat:
    return access.seat_in(user_of(request), name, Role.ADMIN)


def _administered(request: Request) -> choosing.Datasets:
    return access.visible_to(user_of(request), Role.ADMIN)


def _named(request: Request, seat: Seat, sent: dict[str, Any]) -> set[int]:
    within = _administered(request)
    documents = choosing.of_documents(sent["documents"], within.filter(pk=seat.dataset.pk))
    return documents | choosing.of_ids(sent["scans"], within)
