from django.urls import URLPattern, URLResolver, path

from classifier.reading import api as endpoints
from idcurate.core.models import Role
from labeler import views

pages: list[URLPattern | URLResolver] = [views.page("text/", "reading", Role.ADMIN)]
api: list[URLPattern | URLResolver] = [
    path("read_mrz/", endpoints.read_mrz, name="read-mrz"),
    path("datasets/<str:name>/reading/", endpoints.Reading.as_view(), name="reading"),
    path("datasets/<str:name>/fields/<int:pk>/", endpoints.Fields.as_view(), name="fields"),
    path("scans/<int:pk>/text/", endpoints.ScanText.as_view(), name="scan-text"),
    path("scans/<int:pk>/text/<int:text>/image/", endpoints.crop, name="text-crop"),
]
