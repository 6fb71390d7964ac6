"""Endpoints to run an audit, and to work through its findings."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.findings import queues
from classifier.findings.kinds import KINDS
from classifier.models.findings import Audit, Finding
from classifier.web import job_under_way, seat_for
from idcurate.core import jobs
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.web import validated
from labeler.access import Seat
from labeler.api import representation
from labeler.api.schemas import BriefScanSerializer
from labeler.models import Scan
from prado.api.representation import DesignSerializer
from prado.catalog import designs_with_references

MOST_SCANS_SHOWN = 24


class Pages(LimitOffsetPagination):
    default_limit, max_limit = 20, 100


class FindingKindSerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(list(KINDS))


class FindingQueueSerializer(serializers.Serializer[None]):
    kind = serializers.CharField()
    title = serializers.CharField()
    open = serializers.IntegerField()
    fixing = serializers.CharField(help_text="What its fix does; empty where it has none")
    dismissing = serializers.CharField()
    keeps_one = serializers.BooleanField(help_text="Whether the fix takes `keep`")


class AuditSerializer(serializers.Serializer[None]):
    finished = serializers.DateTimeField(allow_null=True)
    left_out = serializers.ListField(child=serializers.CharField())
    job = serializers.IntegerField(allow_null=True, help_text="Yours, if one is under way")
    queues = FindingQueueSerializer(many=True)


class OutcomeSerializer(serializers.Serializer[None]):
    state = serializers.ChoiceField(Finding.State.values)
    keep = serializers.IntegerField(default=None, allow_null=True, help_text="Default: the first")


class FindingSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    state = serializers.CharField()
    reason = serializers.CharField()
    size = serializers.IntegerField()
    scans = BriefScanSerializer(many=True, help_text=f"The first {MOST_SCANS_SHOWN}")
    labelled_as = DesignSerializer(allow_null=True, help_text="Its first scan's design")
    design = DesignSerializer(allow_null=True, help_text="The one proposed, or that it is about")
    side = serializers.CharField()


class PagingSerializer(serializers.Serializer[None]):
    limit = serializers.IntegerField(required=False, min_value=1, max_value=Pages.max_limit)
    offset = serializers.IntegerField(required=False, min_value=0, max_value=10**9)


class FindingSearchSerializer(PagingSerializer):
    kind = serializers.ChoiceField(list(KINDS), required=False)
    state = serializers.ChoiceField(Finding.State.values, default=Finding.State.OPEN)


class MadePileSerializer(serializers.Serializer[None]):
    pile = serializers.IntegerField(help_text="For the filter `pile`")


def page_of(name: str, results: serializers.BaseSerializer[Any], **more: Any) -> Any:
    links = {end: serializers.URLField(allow_null=True) for end in ("next", "previous")}
    fields = {"count": serializers.IntegerField(), **links, "results": results, **more}
    return inline_serializer(name, fields)


def briefly(seat: Seat, ids: list[int]) -> dict[int, dict[str, Any]]:
    scans = list(Scan.objects.filter(pk__in=ids, dataset=seat.dataset))
    return {each["id"]: each for each in representation.brief(seat, scans)}


class Auditing(APIView):
    @extend_schema(responses=AuditSerializer)
    def get(self, request: Request, name: str) -> Response:
        """The latest audit, and how many findings wait in each queue."""
        seat = seat_for(request, name)
        latest = Audit.objects.filter(dataset=seat.dataset).first()
        waiting = queues.counts(seat.dataset)
        shown = ("title", "fixing", "dismissing", "keeps_one")
        return Response(
            {
                "finished": latest and latest.finished,
                "left_out": latest.left_out if latest else [],
                "job": job_under_way(seat, "audit"),
                "queues": [
                    {"kind": key, "open": waiting.get(key, 0)}
                    | {part: getattr(kind, part) for part in shown}
                    for key, kind in KINDS.items()
                ],
            }
        )

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        seat = seat_for(request, name)
        return accepted(
            jobs.start("audit", f"Audit: {name}", seat.user, dataset_id=seat.dataset.pk)
        )


@extend_schema(
    operation_id="datasets_findings_list",
    parameters=[FindingSearchSerializer],
    responses=page_of("FindingPage", FindingSerializer(many=True)),
)
@api_view(["GET"])
def finding_list(request: Request, name: str) -> Response:
    seat = seat_for(request, name)
    asked = validated(FindingSearchSerializer, request.GET, request)
    findings = seat.dataset.findings.filter(state=asked["state"]).order_by("pk")
    if asked["state"] == Finding.State.OPEN:
        findings = queues.standing(seat.dataset)
    if "kind" in asked:
        findings = findings.filter(kind=asked["kind"])
    pages = Pages()
    page = pages.paginate_queryset(findings, request) or []
    return pages.get_paginated_response(_described(seat, page))


@extend_schema(request=OutcomeSerializer, responses=FindingSerializer)
@api_view(["PUT"])
def outcome(request: Request, name: str, pk: int) -> Response:
    """`fixed` applies the fix and `dismissed` lasts through later audits. `open` undoes either."""
    seat = seat_for(request, name)
    finding = get_object_or_404(seat.dataset.findings, pk=pk)
    queues.settle(seat, pk, **validated(OutcomeSerializer, request.data, request))
    finding.refresh_from_db()
    return Response(_described(seat, [finding])[0])


@extend_schema(request=FindingKindSerializer, responses={201: MadePileSerializer})
@api_view(["POST"])
def pile(request: Request, name: str) -> Response:
    """The scans of one queue, for the grid, the labeler or the list of scans."""
    dataset = seat_for(request, name).dataset
    kind = validated(FindingKindSerializer, request.data, request)["kind"]
    return Response({"pile": queues.as_pile(dataset, kind).pk}, 201)


def _described(seat: Seat, findings: list[Finding]) -> list[dict[str, Any]]:
    ids = queues.scans_of(findings)
    scans = briefly(seat, [scan for each in ids.values() for scan in each[:MOST_SCANS_SHOWN]])
    firsts = Scan.objects.filter(pk__in=[each[0] for each in ids.values()])
    labelled = dict(firsts.values_list("pk", "design"))
    wanted = {*labelled.values(), *(finding.design_id for finding in findings)}
    designs = {
        design.pk: DesignSerializer(design).data
        for design in designs_with_references(seat.dataset.pk).filter(pk__in=filter(None, wanted))
    }
    return [
        {
            "id": finding.pk,
            **{part: getattr(finding, part) for part in ("kind", "state", "reason", "side")},
            "size": len(own := ids[finding.pk]),
            "scans": [scans[scan] for scan in own[:MOST_SCANS_SHOWN]],
            "labelled_as": designs.get(labelled[own[0]]) if own else None,
            "design": designs.get(finding.design_id or 0),
        }
        for finding in findings
    ]
