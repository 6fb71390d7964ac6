from django.urls import path
from django.views.generic import TemplateView

from prado import api as endpoints

pages = [
    path("catalog/", TemplateView.as_view(template_name="catalog.html"), name="catalog"),
    path("designs/<str:code>/", TemplateView.as_view(template_name="design.html"), name="design"),
]

api = [
    path("designs/", endpoints.DesignList.as_view(), name="designs"),
    path("references/<int:pk>/image/", endpoints.reference_image, name="reference-image"),
    path("catalog/imports/", endpoints.start_import, name="catalog-imports"),
]
