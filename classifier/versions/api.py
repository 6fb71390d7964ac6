"""Endpoints for a dataset's models. They are for its admins."""

import tempfile

from django.conf import settings
from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier import registry
from classifier.models.versions import Mistake, ModelVersion, Retraining
from classifier.versions import describing, downloads, insights, retraining, schemas
from classifier.versions.networks import learner_of
from classifier.vision.cnn.insight import columns_for
from classifier.web import seat_for
from idcurate.core import audit
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.models import Role
from idcurate.core.web import jpeg_response, user_of, validated
from labeler import access
from labeler.models import Scan

starts_a_job = extend_schema(request=None, responses={202: JobSerializer})


def _model(request: Request, pk: int) -> ModelVersion:
    return get_object_or_404(registry.administered_by(user_of(request)), pk=pk)


def _model_and_scan(request: Request, pk: int, scan: int) -> tuple[ModelVersion, Scan]:
    model = _model(request, pk)
    return model, get_object_or_404(model.dataset.scans, pk=scan)


class ModelList(generics.ListAPIView[ModelVersion]):
    queryset = ModelVersion.objects.none()
    serializer_class = schemas.ModelSerializer

    def get_queryset(self) -> QuerySet[ModelVersion]:
        dataset = access.dataset_for(user_of(self.request), self.kwargs["name"], Role.ADMIN)
        return ModelVersion.objects.filter(dataset=dataset).defer(*registry.BULKY)

    @extend_schema(request=schemas.NewModelSerializer, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        seat = seat_for(request, name, Role.ADMIN)
        sent = validated(schemas.NewModelSerializer, request.data, request)
        return accepted(retraining.start_training(seat.dataset, seat.user, **sent))


class RetrainingRule(generics.RetrieveUpdateAPIView[Retraining]):
    """When the dataset trains without being asked."""

    http_method_names = ["get", "put"]
    serializer_class = schemas.RetrainingSerializer

    def get_object(self) -> Retraining:
        user = user_of(self.request)
        dataset = access.dataset_for(user, self.kwargs["name"], Role.ADMIN)
        rule = Retraining.objects.filter(dataset=dataset).first() or Retraining(dataset=dataset)
        rule.set_by = user  # which only a PUT saves
        return rule


class ModelDetail(APIView):
    @extend_schema(responses=schemas.ModelPageSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(schemas.ModelPageSerializer(_model(request, pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        registry.delete(_model(request, pk))
        return Response(status=204)


@starts_a_job
@api_view(["POST"])
def activate_model(request: Request, pk: int) -> Response:
    return accepted(registry.switch_to(_model(request, pk), user_of(request)))


class MistakeList(generics.ListAPIView[Mistake]):
    queryset = Mistake.objects.none()
    serializer_class = schemas.MistakeSerializer

    def get_queryset(self) -> QuerySet[Mistake]:
        mistakes = describing.mistakes(_model(self.request, self.kwargs["pk"]))
        return mistakes.select_related("design__merged_into", "answered__merged_into")


class Download(APIView):
    """POST prepares it, and GET fetches it."""

    @starts_a_job
    def post(self, request: Request, pk: int) -> Response:
        return accepted(downloads.start_preparing(_model(request, pk), user_of(request)))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        model = _model(request, pk)
        learner_of(model)
        if not downloads.is_ready(model):
            raise ConflictError("This download is not prepared yet. POST to this address first.")
        file = tempfile.TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115 (the response closes it)
        downloads.write_zip(model, file, user_of(request))
        file.seek(0)
        name = f"{model.dataset}-{model.method}-{model.version}.zip"
        return FileResponse(file, as_attachment=True, filename=name)


class ScanInsight(APIView):
    """GET gives the version's answer. POST has its layers and Grad-CAM worked out."""

    @extend_schema(responses=schemas.InsightSerializer)
    def get(self, request: Request, pk: int, scan: int) -> Response:
        pair = _model_and_scan(request, pk, scan)
        insight = insights.stored(*pair)
        layers = insight and [
            dict(zip(("height", "width", "filters"), maps.shape, strict=True))
            | {"name": name, "columns": columns_for(maps.shape[2])}
            for name, maps in insight.activations.items()
        ]
        return Response({**insights.described(*pair), "layers": layers})

    @starts_a_job
    def post(self, request: Request, pk: int, scan: int) -> Response:
        pair = _model_and_scan(request, pk, scan)
        return accepted(insights.start_looking(*pair, user_of(request)))


@extend_schema(
    parameters=[schemas.InsightPictureSerializer],
    responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
)
@api_view(["GET"])
def insight_picture(request: Request, pk: int, scan: int) -> HttpResponse:
    model, shown = _model_and_scan(request, pk, scan)
    audit.viewed(user_of(request), model.dataset_id, scan)
    insight = insights.stored(model, shown)
    if insight is None:
        raise ConflictError("This scan's layers are not worked out yet.")
    asked = validated(schemas.InsightPictureSerializer, request.GET, request)
    layer, number = asked["layer"], asked["filter"]
    if not layer:
        return jpeg_response(insight.overlay())
    if layer not in insight.activations or number > insight.activations[layer].shape[2]:
        raise UsageError("This network has no such layer or filter.")
    return jpeg_response(insight.one_filter(layer, number - 1) if number else insight.sheet(layer))
