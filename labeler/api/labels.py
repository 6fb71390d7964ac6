"""Endpoints that give labels, take them back and show their history."""

from functools import cache
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core import jobs
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.models import Role, User
from idcurate.core.prepared import prepared
from idcurate.core.web import parsed, user_of
from labeler import history
from labeler.access import LARGEST_ID, Seat, scan_for, seat_in
from labeler.api import representation
from labeler.api.schemas import CountsSerializer, LabelledSerializer, ScanSerializer
from labeler.labels import Decision, Vote, mark_odd, record
from labeler.models import Scan
from prado.catalog import find_design
from prado.models import Side

MOST_IN_A_STEP = 200


class VoteSerializer(serializers.Serializer[None]):
    label = serializers.CharField(  # type: ignore[assignment]
        help_text="A design's code, noprado, nodocument, or issuer and category such as FRA-A"
    )
    side = serializers.ChoiceField(Side.choices, default="", allow_blank=True, allow_null=True)
    version = serializers.IntegerField(default=None, allow_null=True)
    shown = serializers.CharField(
        default=None, allow_null=True, help_text="The suggestion on screen"
    )


class StepVoteSerializer(VoteSerializer):
    id = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)


class StepSerializer(serializers.Serializer[None]):
    labels = serializers.ListField(child=StepVoteSerializer(), max_length=MOST_IN_A_STEP)
    odd = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID),
        default=list,
        max_length=MOST_IN_A_STEP,
    )


class StepOutcomeSerializer(serializers.Serializer[None]):
    versions = serializers.DictField(child=serializers.IntegerField(), help_text="By scan id")
    refused = serializers.DictField(child=serializers.CharField(), help_text="Why, by scan id")


class HistorySerializer(LabelledSerializer):
    person = serializers.CharField(allow_null=True)
    automatic = serializers.BooleanField()
    created = serializers.DateTimeField()
    action = serializers.CharField()
    before = serializers.CharField(allow_null=True)
    after = serializers.CharField(allow_null=True)
    shown = serializers.CharField(allow_null=True)


class PeriodSerializer(serializers.Serializer[None]):
    person = serializers.CharField()
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()


@extend_schema(request=VoteSerializer, responses=ScanSerializer)
@api_view(["PUT"])
def label(request: Request, pk: int) -> Response:
    seat, _ = scan_for(user_of(request), pk)
    if refused := record(seat, _votes(seat, [{"id": pk, **parsed(VoteSerializer, request.data)}])):
        raise ConflictError(refused[pk])
    return Response(representation.one(seat, pk))


class Step(APIView):
    """The labels of one key press, under an id that the caller makes up. Safe to repeat."""

    @extend_schema(request=StepSerializer, responses=StepOutcomeSerializer)
    def put(self, request: Request, name: str, step: str) -> Response:
        seat = seat_in(user_of(request), name)
        sent = parsed(StepSerializer, request.data)
        votes = _votes(seat, sent["labels"])
        refused = record(seat, votes, str(step))
        if sent["odd"]:
            mark_odd(seat, sent["odd"], str(step))
        return _outcome(seat, list(votes), refused)

    @extend_schema(responses={200: StepOutcomeSerializer})
    def delete(self, request: Request, name: str, step: str) -> Response:
        seat = seat_in(user_of(request), name)
        return _outcome(seat, history.undo(seat, str(step)), {})


@extend_schema(responses=HistorySerializer(many=True))
@api_view(["GET"])
def scan_history(request: Request, pk: int) -> Response:
    return Response(history.entries(scan_for(user_of(request), pk, Role.REVIEWER)[1]))


class Revert(APIView):
    """Take back one person's labels of a period. GET counts them."""

    @extend_schema(parameters=[PeriodSerializer], responses=CountsSerializer)
    def get(self, request: Request, name: str) -> Response:
        seat = seat_in(user_of(request), name, Role.REVIEWER)
        sent = parsed(PeriodSerializer, request.GET)
        work = history.work_of(seat.dataset.pk, _person(seat, sent), sent["since"], sent["until"])
        return Response({"scans": work.values("scan").distinct().count()})

    @extend_schema(request=PeriodSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        seat = seat_in(user_of(request), name, Role.REVIEWER)
        seat.require_unarchived()
        sent = parsed(PeriodSerializer, request.data)
        who = {"reviewer_id": seat.user.pk, "person_id": _person(seat, sent)}
        when = {edge: sent[edge].isoformat() for edge in ("since", "until")}
        title = f"Revert labels: {seat.dataset}"
        return accepted(
            jobs.start("revert", title, seat.user, dataset_id=seat.dataset.pk, **who, **when)
        )


def _person(seat: Seat, sent: dict[str, Any]) -> int:
    if person := User.objects.filter(username=sent["person"], label__dataset=seat.dataset).first():
        return person.pk
    raise UsageError(f"Nobody called '{sent['person']}' has labelled here.")


def _votes(seat: Seat, sent: list[dict[str, Any]]) -> dict[int, Vote]:
    parse, find = cache(Decision.parse), cache(find_design)

    def vote(each: dict[str, Any]) -> Vote:
        decision = parse(each["label"], each["side"] or "", seat.dataset.pk)
        if each["shown"] == each["label"]:
            return Vote(decision, each["version"], decision.design_id)
        shown = each["shown"] and find(each["shown"], seat.dataset.pk)
        return Vote(decision, each["version"], shown.pk if shown else None)

    return {each["id"]: vote(each) for each in sent}


@prepared
def _versions(ids: list[int]) -> QuerySet[Scan, tuple[int, int, bool, int]]:
    return Scan.objects.filter(pk__in=ids).values_list("pk", "dataset", "is_gold", "version")


def _outcome(seat: Seat, ids: list[int], refused: dict[int, str]) -> Response:
    versions = {
        pk: 1 if gold and not seat.is_reviewer else version
        for pk, dataset_id, gold, version in _versions(ids)
        if dataset_id == seat.dataset.pk
    }
    return Response({"versions": versions, "refused": refused})
