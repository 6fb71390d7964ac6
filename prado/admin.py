from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from idcurate.core.admin import StaffAdmin
from prado import catalog
from prado.models import Design, Reference


class ReferenceInline(admin.TabularInline[Reference, Design]):
    model = Reference
    fk_name = "origin"
    fields = ["picture", "side"]
    readonly_fields = ["picture"]
    max_num = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reference]:
        return catalog.shared_references()

    def picture(self, reference: Reference) -> str:
        if reference.pk is None:  # the blank row that every inline renders
            return ""
        url = reverse("api:reference-image", args=[reference.pk])
        return format_html('<img src="{}" width="300" alt="">', url)

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    has_delete_permission = has_change_permission


@admin.register(Design)
class DesignAdmin(StaffAdmin):
    list_display = ["code", "title", "issuer", "year"]
    list_filter = ["category"]
    search_fields = ["search_text"]
    readonly_fields = ["code"]
    ordering = ["key"]
    inlines = [ReferenceInline]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        super().save_related(*args, **kwargs)
        catalog.announce_change()
