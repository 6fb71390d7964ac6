from django.urls import path

from labeler import views
from labeler.api import datasets, exports, scans

pages = [
    path("", views.dataset_list, name="datasets"),
    path("datasets/<str:name>/", views.dataset_page, {"template": "dataset.html"}, name="dataset"),
    path(
        "datasets/<str:name>/label/",
        views.dataset_page,
        {"template": "labeler.html"},
        name="labeler",
    ),
]

api = [
    path("datasets/", datasets.DatasetList.as_view(), name="datasets"),
    path("datasets/<str:name>/", datasets.detail, name="dataset"),
    path("datasets/<str:name>/imports/", datasets.start_import, name="dataset-imports"),
    path("datasets/<str:name>/exports/", exports.ExportList.as_view(), name="exports"),
    path("datasets/<str:name>/scans/", scans.scan_list, name="scans"),
    path("datasets/<str:name>/next/", scans.next_scan, name="next"),
    path("datasets/<str:name>/leases/", scans.release, name="leases"),
    path("designs/<str:code>/usage/", datasets.design_usage, name="design-usage"),
    path("exports/<int:pk>/", exports.ExportFile.as_view(), name="export"),
    path("scans/<int:pk>/", scans.detail, name="scan"),
    path("scans/<int:pk>/label/", scans.label, name="scan-label"),
    path("scans/<int:pk>/image/", scans.image, name="scan-image"),
    path("scans/<int:pk>/straightened/", scans.straightened, name="scan-straightened"),
    path("scans/<int:pk>/reference/", scans.Promotion.as_view(), name="scan-reference"),
    path("scans/<int:pk>/pair/", scans.Pairing.as_view(), name="scan-pair"),
]
