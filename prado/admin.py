from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ActionForm
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path

from idcurate.core.admin import StaffAdmin, watch
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.text import search_key
from idcurate.core.web import user_of
from prado import catalog, editing, health
from prado.explorer import STATES
from prado.models import Design
from prado.scraping.starting import start_scrape
from prado.scraping.terms import TERMS


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(state, state.capitalize()) for state in STATES]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Design]) -> QuerySet[Design]:
        state = STATES.get(self.value() or "")
        return queryset.filter(state) if state else queryset


class HealthFilter(admin.SimpleListFilter):
    title = parameter_name = "health"
    faults = {**health.FAULTS, "identical_pictures": health.with_shared_pictures}

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(fault, fault.replace("_", " ").capitalize()) for fault in self.faults]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Design]) -> QuerySet[Design]:
        find = self.faults.get(self.value() or "")
        return queryset.filter(pk__in=find()) if find else queryset


class DesignForm(forms.ModelForm[Design]):
    def clean_code(self) -> str:
        try:
            return editing.new_code(self.cleaned_data["code"])
        except UsageError as error:
            raise forms.ValidationError(str(error)) from error


class MergeForm(ActionForm):
    into = forms.CharField(required=False, label="Code to merge into")


class ScrapeForm(forms.Form):
    issuers = forms.CharField(
        required=False, max_length=2000, help_text="Such as FRA DEU. Empty means all."
    )
    accept_terms = forms.BooleanField(label="I accept these terms")


@admin.register(Design)
class DesignAdmin(StaffAdmin):
    form, action_form = DesignForm, MergeForm
    list_display = ["code", "title", "issuer", "year", "state"]
    list_filter = [StateFilter, HealthFilter, "category"]
    list_select_related = ["merged_into"]
    search_fields = ["search_text"]
    ordering = ["key"]
    fields = [
        ("code", "title"),
        ("issuer", "issuer_name"),
        ("category", "category_name"),
        ("type", "type_name"),
        ("year", "first_issued"),
        "retired",
    ]
    actions = ["merge", "unmerge", "retire", "restore"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Design]:
        return super().get_queryset(request).filter(private_to=None)

    def get_urls(self) -> list[URLPattern]:
        scrape = path("scrape/", self.admin_site.admin_view(self.scrape), name="scrape_prado")
        explore = path("explore/", self.admin_site.admin_view(self.explore), name="explore_prado")
        return [scrape, explore, *super().get_urls()]

    def explore(self, request: HttpRequest) -> HttpResponse:
        """The explorer, whose designs link back here with their `code`."""
        if code := request.GET.get("code"):
            return redirect("admin:prado_design_change", catalog.design_or_404(code).pk)
        context = self.admin_site.each_context(request) | {"title": "Explore the catalog"}
        return render(request, "admin/prado/explore.html", context)

    def scrape(self, request: HttpRequest) -> HttpResponse:
        form = ScrapeForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            issuers = form.cleaned_data["issuers"].replace(",", " ").split()
            return watch([start_scrape(user_of(request), issuers, accept_terms=True)])
        context = {"title": "Scrape PRADO", "form": form, "terms": TERMS}
        return render(
            request, "admin/prado/scrape.html", self.admin_site.each_context(request) | context
        )

    def state(self, design: Design) -> str:
        if design.merged_into:
            return f"merged into {design.merged_into}"
        return "retired" if design.retired else "withdrawn" if design.withdrawn else "current"

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    has_add_permission = has_change_permission

    def get_readonly_fields(self, request: HttpRequest, obj: Design | None = None) -> list[str]:
        return ["code"] if obj else []

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Design], search_term: str
    ) -> tuple[QuerySet[Design], bool]:
        return super().get_search_results(request, queryset, search_key(search_term))

    def save_model(self, request: HttpRequest, obj: Design, form: Any, change: bool) -> None:
        editing.update(obj)

    @admin.action(description="Merge")
    def merge(self, request: HttpRequest, queryset: QuerySet[Design]) -> None:
        into = request.POST.get("into", "")
        self._each(request, queryset, lambda design: editing.merge(design, catalog.named(into)))

    @admin.action(description="Undo the merge")
    def unmerge(self, request: HttpRequest, queryset: QuerySet[Design]) -> None:
        self._each(request, queryset, editing.unmerge)

    @admin.action(description="Retire")
    def retire(self, request: HttpRequest, queryset: QuerySet[Design]) -> None:
        self._each(request, queryset, lambda design: editing.update(design, retired=True))

    @admin.action(description="Restore")
    def restore(self, request: HttpRequest, queryset: QuerySet[Design]) -> None:
        self._each(request, queryset, lambda design: editing.update(design, retired=False))

    def _each(
        self, request: HttpRequest, designs: QuerySet[Design], change: Callable[[Design], object]
    ) -> None:
        try:
            with transaction.atomic():
                for design in designs:
                    change(design)
        except (UsageError, ConflictError) as error:
            self.message_user(request, f"Nothing was changed. {error}", messages.ERROR)
        else:
            self.message_user(request, f"Designs changed: {len(designs)}.")
