from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils.html import format_html

from classifier import registry
from classifier.models import ModelVersion
from idcurate.core.admin import StaffAdmin
from idcurate.core.web import user_of


@admin.register(ModelVersion)
class ModelVersionAdmin(StaffAdmin):
    list_display = ["__str__", "standing", "validation", "test", "trained_on", "created"]
    list_filter = [("dataset", admin.RelatedOnlyFieldListFilter), "method"]
    fields = ["created"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelVersion]:
        models = registry.administered_by(user_of(request))
        return models.select_related("dataset").defer(*registry.BULKY)

    def get_urls(self) -> list[URLPattern]:
        look = self.admin_site.admin_view(self.look)
        return [path("<int:pk>/look/", look, name="look-inside"), *super().get_urls()]

    def look(self, request: HttpRequest, pk: int) -> HttpResponse:
        model = get_object_or_404(self.get_queryset(request), pk=pk)
        context = {**self.admin_site.each_context(request), "original": model, "title": str(model)}
        return render(request, "admin/classifier/modelversion/look.html", context)

    @admin.display(ordering="active")
    def standing(self, model: ModelVersion) -> str:
        if model.learned_erased:
            return f"{'Active' if model.active else 'Retired'}: it learned from an erased scan"
        button = '<button type="button" class="button" data-activate="{}">Make active</button>'
        return "Active" if model.active else format_html(button, model.pk)

    @admin.display(description="validation accuracy", ordering="validation_accuracy")
    def validation(self, model: ModelVersion) -> str:
        return _share(model.validation_accuracy, model.validated_on)

    @admin.display(description="test accuracy", ordering="accuracy")
    def test(self, model: ModelVersion) -> str:
        return _share(model.accuracy, model.tested_on)


def _share(accuracy: float | None, scans: int) -> str:
    return "no scans" if accuracy is None else f"{accuracy:.1%} of {scans:,}"
