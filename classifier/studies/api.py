"""Endpoints for methods and studies."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.methods import LEARNERS, METHODS, papers
from classifier.models.studies import Study
from classifier.studies import planning, report, spreadsheets
from idcurate.core import files
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.web import user_of, validated
from labeler import access

KINDS = " or ".join(Study.Kind.values)


class RegisteredSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    family = serializers.CharField()
    learns = serializers.BooleanField()
    usual_in = serializers.ListField(child=serializers.CharField(), help_text="Kinds of study")


class NewStudySerializer(serializers.Serializer[None]):
    kind = serializers.CharField(required=False, help_text=KINDS)
    methods = serializers.ListField(child=serializers.CharField(), required=False, max_length=200)
    folds = serializers.IntegerField(required=False)
    tested_on = serializers.CharField(default="", allow_blank=True, help_text="Another dataset")
    sizes = serializers.ListField(child=serializers.IntegerField(), required=False, max_length=200)
    sample = serializers.IntegerField(required=False, help_text="The most scans, or references")
    seed = serializers.IntegerField(required=False)


class StudySerializer(serializers.ModelSerializer[Study]):
    kind = serializers.CharField(help_text=KINDS)
    tested_on = serializers.CharField(allow_null=True)
    summary = serializers.SerializerMethodField()
    progress = serializers.CharField(help_text="Its job's state; done or unfinished if it has none")
    page = serializers.CharField(source="get_absolute_url")

    class Meta:
        model = Study
        fields = [
            *("id", "kind", "methods", "folds", "tested_on", "sizes", "sample", "seed", "format"),
            *("summary", "scope", "progress", "job", "page", "created"),
        ]

    def get_summary(self, study: Study) -> str:
        return report.summary(study)


class StudyResultsSerializer(StudySerializer):
    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "rows"]


class TableSerializer(serializers.Serializer[None]):
    table = serializers.CharField(default="results")


class KeypointsSerializer(serializers.Serializer[None]):
    method = serializers.SlugField(max_length=40)
    fault = serializers.SlugField(default="none", max_length=40)


class ApplySerializer(serializers.Serializer[None]):
    method = serializers.CharField()


@extend_schema(responses=RegisteredSerializer(many=True))
@api_view(["GET"])
def methods(request: Request) -> Response:
    listed = [
        {
            "name": name,
            "family": papers.family_of(name) or "idcurate",
            "learns": name in LEARNERS,
            "usual_in": [kind for kind, usual in planning.USUAL_METHODS.items() if name in usual],
        }
        for name in METHODS
    ]
    return Response(listed)


@extend_schema(request=ApplySerializer, responses={202: JobSerializer})
@api_view(["POST"])
def apply_method(request: Request, name: str) -> Response:
    user = user_of(request)
    dataset = access.dataset_for(user, name, Role.ADMIN)
    method = validated(ApplySerializer, request.data, request)["method"]
    return accepted(planning.start_applying(dataset, method, user))


class StudyList(generics.ListAPIView[Study]):
    queryset = Study.objects.none()
    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        user = user_of(self.request)
        dataset = access.dataset_for(user, self.kwargs["name"], Role.ADMIN)
        return planning.visible_to(user).filter(dataset=dataset).defer("rows")

    @extend_schema(request=NewStudySerializer, responses={202: StudySerializer})
    def post(self, request: Request, name: str) -> Response:
        user = user_of(request)
        dataset = access.dataset_for(user, name, Role.ADMIN)
        sent = validated(NewStudySerializer, request.data, request)
        other = sent.pop("tested_on")
        tested_on = access.dataset_for(user, other, Role.ADMIN) if other else None
        study = planning.plan(dataset, tested_on=tested_on, **sent)
        planning.start(study, user)
        return Response(StudySerializer(study).data, 202)


class StudyDetail(generics.RetrieveDestroyAPIView[Study]):
    queryset = Study.objects.none()
    serializer_class = StudyResultsSerializer

    def get_queryset(self) -> QuerySet[Study]:
        return planning.visible_to(user_of(self.request))

    def perform_destroy(self, instance: Study) -> None:
        planning.delete(instance)


@extend_schema(parameters=[TableSerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
@api_view(["GET"])
def study_csv(request: Request, pk: int) -> HttpResponse:
    study, table = _study(request, pk), validated(TableSerializer, request.GET, request)["table"]
    return _download(spreadsheets.as_csv(study, table), "text/csv", f"study-{pk}-{table}.csv")


@extend_schema(responses={(200, "text/html"): OpenApiTypes.STR})
@api_view(["GET"])
def study_html(request: Request, pk: int) -> HttpResponse:
    html = report.as_one_file(_study(request, pk))
    return _download(html.encode(), "text/html", f"study-{pk}.html")


@extend_schema(
    parameters=[KeypointsSerializer], responses={(200, "image/jpeg"): OpenApiTypes.BINARY}
)
@api_view(["GET"])
def study_keypoints(request: Request, pk: int) -> HttpResponse:
    study, sent = _study(request, pk), validated(KeypointsSerializer, request.GET, request)
    try:
        jpeg = files.read(study.picture_file(sent["method"], sent["fault"]))
    except FileNotFoundError:
        raise Http404 from None
    return HttpResponse(jpeg, content_type="image/jpeg")


def _study(request: Request, pk: int) -> Study:
    return get_object_or_404(planning.visible_to(user_of(request)), pk=pk)


def _download(data: bytes, kind: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type=f"{kind}; charset=utf-8", headers=headers)
