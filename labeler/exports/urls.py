from django.urls import URLPattern, URLResolver, path

from labeler.api import exports

pages: list[URLPattern | URLResolver] = []
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/exports/", exports.ExportList.as_view(), name="exports"),
    path("exports/<int:pk>/", exports.ExportFile.as_view(), name="export"),
]
