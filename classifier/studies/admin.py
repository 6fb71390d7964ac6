"""Studies in the admin, and a form that runs any method on a dataset."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from classifier.methods import METHODS
from classifier.models.studies import Study
from classifier.studies import planning, report
from idcurate.core.admin import StaffAdmin, watch
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Job, Role, User
from idcurate.core.web import user_of
from labeler import access
from labeler.models import Dataset

APPLY = "apply"
TASKS = [*Study.Kind.choices, (APPLY, "Store each method's suggestions, training it if need be")]


class RunForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.none())
    task = forms.ChoiceField(choices=TASKS)
    methods = forms.MultipleChoiceField(
        choices=[(name, name) for name in METHODS], widget=forms.SelectMultiple({"size": 16})
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self._user = user
        self.fields["dataset"] = forms.ModelChoiceField(access.visible_to(user, Role.ADMIN))

    def start(self) -> list[Job]:
        dataset, task, methods = (self.cleaned_data[key] for key in ("dataset", "task", "methods"))
        if task == APPLY:
            return [planning.start_applying(dataset, name, self._user) for name in methods]
        return [planning.start(planning.plan(dataset, task, methods), self._user)]


@admin.register(Study)
class StudyAdmin(StaffAdmin):
    list_display = ["__str__", "summary", "progress", "created"]
    fields = ["dataset", "summary", "methods", "progress", "seed", "created"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        return planning.visible_to(user_of(request)).defer("rows")

    def summary(self, study: Study) -> str:
        return report.summary(study)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        planning.delete(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Study]) -> None:
        for study in queryset:
            planning.delete(study)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = RunForm(user_of(request), request.POST or None)
        if form.is_valid():
            try:
                return watch(form.start())
            except (UsageError, StoppedError) as error:
                form.add_error(None, str(error))
        context = {**self.admin_site.each_context(request), "title": "Run methods", "form": form}
        return TemplateResponse(request, "studies/admin_run.html", context)
