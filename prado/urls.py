from django.urls import path
from django.views.generic import TemplateView

from prado import views
from prado.api import designs, pictures, transfer

pages = [
    path("catalog/", TemplateView.as_view(template_name="catalog.html"), name="catalog"),
    path("catalog/health/", TemplateView.as_view(template_name="health.html"), name="health"),
    path("catalog/add/", views.add_page, name="catalog-add"),
    path("designs/<str:code>/", views.design_page, name="design"),
]

api = [
    path("designs/", designs.DesignList.as_view(), name="designs"),
    path("designs/<str:code>/", designs.DesignDetail.as_view(), name="design"),
    path("designs/<str:code>/merge/", designs.Merge.as_view(), name="merge"),
    path("catalog/facets/", designs.facets, name="facets"),
    path("catalog/health/", designs.catalog_health, name="health"),
    path("catalog/imports/", transfer.start_import, name="catalog-imports"),
    path("catalog/scrapes/", transfer.scrape, name="scrapes"),
    path("catalog/archive/", transfer.Archive.as_view(), name="archive"),
    path("references/<int:pk>/", pictures.ReferenceDetail.as_view(), name="reference"),
    path("references/<int:pk>/image/", pictures.reference_image, name="reference-image"),
    path("pictures/<int:pk>/", pictures.UnsortedPicture.as_view(), name="detail-picture"),
    path("pictures/<int:pk>/image/", pictures.detail_image, name="detail-image"),
]
