"""Endpoints for a dataset's models."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.models import ModelVersion
from classifier.registry import switch_to
from idcurate.core.api import JobSerializer, accepted
from idcurate.core.models import Role
from idcurate.core.web import user_of
from labeler import access


class ModelSerializer(serializers.ModelSerializer[ModelVersion]):
    class Meta:
        model = ModelVersion
        fields = [
            *("id", "method", "version", "active", "trained_on", "tested_on"),
            *("validation_accuracy", "accuracy", "seconds", "created"),
        ]


class ModelList(generics.ListAPIView[ModelVersion]):
    queryset = ModelVersion.objects.none()
    serializer_class = ModelSerializer

    def get_queryset(self) -> QuerySet[ModelVersion]:
        dataset = access.dataset_for(user_of(self.request), self.kwargs["name"], Role.ADMIN)
        return ModelVersion.objects.filter(dataset=dataset)


@extend_schema(request=None, responses={202: JobSerializer})
@api_view(["POST"])
def activate_model(request: Request, pk: int) -> Response:
    user = user_of(request)
    administered = access.visible_to(user, Role.ADMIN)
    return accepted(
        switch_to(get_object_or_404(ModelVersion, pk=pk, dataset__in=administered), user)
    )
