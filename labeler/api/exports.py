"""Endpoints for exports."""

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from idcurate.core import audit, jobs
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Event, Role
from idcurate.core.web import user_of, validated
from labeler import access
from labeler.exports.downloads import about, delete_export
from labeler.exports.options import ENCODINGS, PICTURES, Options
from labeler.exports.preparing import chosen_snapshot
from labeler.exports.writing import FORMATS
from labeler.models import Export


class ExportSerializer(serializers.ModelSerializer[Export]):
    snapshot = serializers.CharField(source="snapshot.name")
    download = serializers.SerializerMethodField()

    class Meta:
        model = Export
        fields = ["id", "created", "snapshot", "options", "size", "counts", "download"]

    def get_download(self, export: Export) -> str:
        return reverse("api:export", args=[export.pk])


class NewExportSerializer(serializers.Serializer[None]):
    format = serializers.ChoiceField(list(FORMATS), default=Options.format)
    snapshot = serializers.CharField(
        default="", allow_blank=True, help_text="Its name. Without one, the dataset as it is now"
    )
    pictures = serializers.ChoiceField(PICTURES, default=Options.pictures)
    encoding = serializers.ChoiceField(list(ENCODINGS), default=Options.encoding)
    automatic = serializers.BooleanField(default=False, help_text="Also automatic labels, marked")
    other_labels = serializers.BooleanField(
        default=False, help_text="Also noprado, nodocument, and issuer and category such as FRA-A"
    )


class ExportList(generics.ListAPIView[Export]):
    queryset = Export.objects.none()
    serializer_class = ExportSerializer

    def get_queryset(self) -> QuerySet[Export]:
        user = user_of(self.request)
        dataset = access.dataset_for(user, self.kwargs["name"], Role.ADMIN)
        return dataset.exports.select_related("snapshot")

    @extend_schema(request=NewExportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        user = user_of(request)
        dataset = access.dataset_for(user, name, Role.ADMIN)
        sent = validated(NewExportSerializer, request.data, request)
        options = Options(**{name: value for name, value in sent.items() if name != "snapshot"})
        chosen_snapshot(dataset, sent["snapshot"], options)  # refused now, not by the job
        return accepted(
            jobs.start("export", f"Export {dataset}", user, dataset_id=dataset.pk, **sent)
        )


class ExportFile(APIView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        export = self._export(pk)
        audit.record(Event.Action.DOWNLOAD, user_of(request), export.dataset_id, **about(export))
        name = f"{export.dataset}-{export.snapshot}-{Options(**export.options).format}.zip"
        return FileResponse(default_storage.open(export.file), as_attachment=True, filename=name)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        delete_export(self._export(pk))
        return Response(status=204)

    def _export(self, pk: int) -> Export:
        administered = access.visible_to(user_of(self.request), Role.ADMIN)
        return get_object_or_404(Export, pk=pk, dataset__in=administered)
