"""The catalog's pages. Their scripts get everything else from the API."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from prado import catalog


def add_page(request: HttpRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    return render(request, "catalog_add.html")


def design_page(request: HttpRequest, code: str) -> HttpResponse:
    return render(request, "design.html", {"design": catalog.design_or_404(code)})
