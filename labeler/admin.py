from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse

from idcurate.core.admin import StaffAdmin, watch
from idcurate.core.models import Role
from idcurate.core.web import user_of
from labeler import access, datasets
from labeler.datasets import JOBS
from labeler.models import Dataset, Membership


class MembershipInline(admin.StackedInline[Membership, Dataset]):
    model = Membership
    fields = [("user", "role")]  # stacked, because a table's controls have no labels
    extra = 1

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    has_add_permission = has_delete_permission = has_change_permission


@admin.register(Dataset)
class DatasetAdmin(StaffAdmin):
    list_display = ["name", "progress", "created"]
    fields = ["name", "progress"]
    readonly_fields = ["progress"]
    inlines = [MembershipInline]
    actions = ["extract_features", "train"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return access.visible_to(user_of(request), Role.ADMIN)

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def progress(self, dataset: Dataset) -> str:
        return "{labelled:,} of {scans:,} scans labelled".format(**datasets.counts(dataset))

    @admin.action(description=JOBS["extract_features"])
    def extract_features(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> HttpResponse:
        return self._start("extract_features", request, queryset)

    @admin.action(description=JOBS["train"])
    def train(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> HttpResponse:
        return self._start("train", request, queryset)

    def _start(self, kind: str, request: HttpRequest, chosen: QuerySet[Dataset]) -> HttpResponse:
        return watch([datasets.start_job(kind, each, user_of(request)) for each in chosen])
