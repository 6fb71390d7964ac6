from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django_q import admin as queue_admin

from idcurate.core import hosts, jobs, queues
from idcurate.core.models import Event, Job, User

QUEUE_MODELS = ["Success", "Failure", "Schedule", "OrmQ"]

admin.site.site_header = admin.site.site_title = "idcurate"
admin.site.index_title = "Administration"
# Roles replace groups, and jobs replace the queue's pages, whose schedules can call any function.
_unwanted = [Group, *(getattr(queue_admin, name) for name in QUEUE_MODELS)]
admin.site.unregister([model for model in _unwanted if admin.site.is_registered(model)])


class StaffAdmin(admin.ModelAdmin[Any]):
    """Open to all staff, who see only what `get_queryset` gives them. Read-only by default."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


def watch(started: list[Job]) -> HttpResponseRedirect:
    if len(started) == 1:
        return redirect("admin:core_job_change", started[0].pk)
    return redirect("admin:core_job_changelist")


@admin.register(Job)
class JobAdmin(StaffAdmin):
    list_display = ["title", "state", "progress", "queue", "host", "started_by", "started"]
    list_filter = ["state", "kind"]
    fields = ["started_by", "created"]
    actions = ["cancel", "retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        assert isinstance(request.user, User)
        return jobs.visible_to(request.user).select_related("started_by").order_by("-pk")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        at_work = list(hosts.at_work().order_by("name"))
        takers = {name: [h for h in at_work if name in h.queues] for name in queues.WORKERS}
        return super().changelist_view(request, {"takers": takers})

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.display(ordering="created")
    def started(self, job: Job) -> str:
        return naturaltime(job.created)

    def queue(self, job: Job) -> str:
        return jobs.queue_of(job.kind)

    def progress(self, job: Job) -> str:
        if job.state != Job.State.RUNNING or not job.step:
            return job.error
        return f"{job.step}: {job.done:,}" + (f" of {job.total:,}" if job.total else "")

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        jobs.cancel(queryset)

    @admin.action(description="Retry", permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        self.message_user(request, f"Failed or cancelled jobs queued again: {jobs.retry(queryset)}")


@admin.register(Event)
class EventAdmin(StaffAdmin):
    """All of it, with backups and deleted datasets. A dataset's admins have its Privacy tab."""

    list_display = ["created", "person", "action", "dataset", "scan", "details"]
    list_filter = ["action"]
    search_fields = ["=person"]
    show_full_result_count = False

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_superuser

    has_module_permission = has_view_permission


@admin.register(User)
class PeopleAdmin(UserAdmin[User]):
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_staff", "is_superuser", "identity", "last_login"]}),
    ]
    readonly_fields = ["last_login"]
    list_filter = ["is_staff", "is_superuser", "is_active"]
