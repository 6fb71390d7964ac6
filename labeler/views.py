"""Pages. Their scripts get everything else from the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from idcurate.core.models import Role
from idcurate.core.web import user_of
from labeler import datasets
from prado.models import Design


def dataset_list(request: HttpRequest) -> HttpResponse:
    visible = [(each, datasets.counts(each)) for each in datasets.visible_to(user_of(request))]
    return render(
        request, "datasets.html", {"datasets": visible, "designs": Design.objects.count()}
    )


def dataset_page(request: HttpRequest, name: str, template: str) -> HttpResponse:
    user = user_of(request)
    dataset = datasets.dataset_for(user, name)
    context = {
        "dataset": dataset,
        "counts": datasets.counts(dataset),
        "is_admin": datasets.has_role(user, dataset.pk, Role.ADMIN),
        "is_reviewer": datasets.has_role(user, dataset.pk, Role.REVIEWER),
        "has_catalog": Design.objects.exists(),
    }
    return render(request, template, context)
