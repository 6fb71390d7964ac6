from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from classifier.models import ModelVersion
from classifier.registry import switch_to
from idcurate.core.admin import StaffAdmin, watch
from idcurate.core.models import Role
from idcurate.core.web import user_of
from labeler import access


@admin.register(ModelVersion)
class ModelVersionAdmin(StaffAdmin):
    list_display = ["__str__", "active", "validation", "test", "trained_on", "created"]
    fields = ["active", "validation", "test", "trained_on", "snapshot", "preprocessing", "seconds"]
    actions = ["activate"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelVersion]:
        administered = access.visible_to(user_of(request), Role.ADMIN)
        models = ModelVersion.objects.filter(dataset__in=administered)
        return models.select_related("dataset").defer("classes")

    @admin.display(description="validation accuracy")
    def validation(self, model: ModelVersion) -> str:
        return (
            "no scans" if model.validation_accuracy is None else f"{model.validation_accuracy:.1%}"
        )

    @admin.display(description="test accuracy")
    def test(self, model: ModelVersion) -> str:
        return (
            "no scans" if model.accuracy is None else f"{model.accuracy:.1%} of {model.tested_on:,}"
        )

    @admin.action(description="Make active")
    def activate(self, request: HttpRequest, queryset: QuerySet[ModelVersion]) -> HttpResponse:
        return watch([switch_to(model, user_of(request)) for model in queryset.order_by("pk")])
