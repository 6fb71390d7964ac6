"""Endpoints for jobs and uploads."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.decorators import api_view, parser_classes, permission_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from idcurate.core import jobs, uploads
from idcurate.core.errors import ConflictError, Failure
from idcurate.core.models import Job, Upload
from idcurate.core.operating.metrics import as_text
from idcurate.core.rest import NewestFirst
from idcurate.core.web import IsOperator, user_of, validated


class FailureSerializer(serializers.Serializer[Failure]):
    file = serializers.CharField()
    reason = serializers.CharField()


class JobSerializer(serializers.ModelSerializer[Job]):
    failed = serializers.SerializerMethodField()
    queue = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "state", "step", "done", "total"),
            *("log", "curves", "result", "error", "failed", "created", "finished", "queue"),
        ]

    @extend_schema_field(FailureSerializer(many=True))
    def get_failed(self, job: Job) -> Any:
        return job.upload.failed if hasattr(job, "upload") else []

    def get_queue(self, job: Job) -> str:
        return jobs.queue_of(job.kind)


class JobFilterSerializer(serializers.Serializer[None]):
    state = serializers.ChoiceField(Job.State.choices, required=False)
    kind = serializers.CharField(required=False)


class UploadSerializer(serializers.Serializer[Upload]):
    id = serializers.UUIDField()


class FilesSerializer(serializers.Serializer[None]):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    name = serializers.ListField(
        child=serializers.CharField(max_length=1000),
        required=False,
        help_text="Each file's name with its folders, which browsers strip from the file itself",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        names = attrs.get("name") or [file.name for file in attrs["file"]]
        if len(names) != len(attrs["file"]):
            raise serializers.ValidationError("Give one name for each file, or none.")
        return {**attrs, "name": names}


class OwnUpload(serializers.PrimaryKeyRelatedField[Upload]):
    def get_queryset(self) -> QuerySet[Upload]:
        return Upload.objects.filter(owner=self.context["request"].user)


class ImportSerializer(serializers.Serializer[None]):
    upload = OwnUpload(pk_field=serializers.UUIDField())


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


@extend_schema_view(get=extend_schema(parameters=[JobFilterSerializer]))
class Jobs(generics.ListAPIView[Job]):
    """Newest first: one's own, or for a superuser all."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Job]:
        wanted = validated(JobFilterSerializer, self.request.GET, self.request)
        return jobs.visible_to(user_of(self.request)).filter(**wanted).select_related("upload")


@extend_schema(responses=JobSerializer)
@api_view(["GET"])
def job_detail(request: Request, pk: int) -> Response:
    return Response(JobSerializer(get_object_or_404(jobs.visible_to(user_of(request)), pk=pk)).data)


@extend_schema(request=None, responses=JobSerializer)
@api_view(["POST"])
def cancel_job(request: Request, pk: int) -> Response:
    job = jobs.visible_to(user_of(request)).filter(pk=pk)
    jobs.cancel(job)
    return Response(JobSerializer(get_object_or_404(job)).data)


@extend_schema(request=None, responses={202: JobSerializer})
@api_view(["POST"])
@permission_classes([IsOperator])  # whoever started it may since have lost the right to
def retry_job(request: Request, pk: int) -> Response:
    job = get_object_or_404(Job, pk=pk)
    if not jobs.retry(Job.objects.filter(pk=pk)):
        raise ConflictError(f"It is {job.state}. Only a failed or cancelled job can be retried.")
    return accepted(Job.objects.get(pk=pk))


@extend_schema(exclude=True)
@api_view(["GET"])
@permission_classes([IsOperator])
def metrics(request: Request) -> HttpResponse:
    return HttpResponse(as_text(), content_type="text/plain; version=0.0.4; charset=utf-8")


@extend_schema(request=None, responses={201: UploadSerializer})
@api_view(["POST"])
def create_upload(request: Request) -> Response:
    return Response(UploadSerializer(Upload.objects.create(owner=user_of(request))).data, 201)


@extend_schema(request=FilesSerializer, responses={204: None})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def add_files(request: Request, pk: str) -> Response:
    upload = get_object_or_404(Upload, pk=pk, owner=request.user)
    sent = validated(FilesSerializer, request.data, request)
    uploads.add_files(upload, zip(sent["name"], sent["file"], strict=True))
    return Response(status=204)
