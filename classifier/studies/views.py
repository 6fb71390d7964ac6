"""A study's page, which shows the same report as its download."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from classifier.studies import planning, report, spreadsheets
from idcurate.core.models import Role
from idcurate.core.web import user_of
from labeler import access
from prado.models import Design


def study_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    seat = access.seat_in(user_of(request), name, Role.ADMIN)
    study = get_object_or_404(planning.visible_to(seat.user), pk=pk, dataset=seat.dataset)
    keypoints = reverse("api:study-keypoints", args=[pk])
    context = {
        **report.context(study, lambda method, fault: f"{keypoints}?method={method}&fault={fault}"),
        "seat": seat,
        "dataset": seat.dataset,
        "has_catalog": Design.objects.exists,
        "tables": list(spreadsheets.tables(study)),
    }
    return render(request, "studies/page.html", context)
