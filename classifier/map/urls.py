from django.urls import URLPattern, URLResolver, path

from classifier.map import api as endpoints
from idcurate.core.models import Role
from labeler import views

pages: list[URLPattern | URLResolver] = [views.page("map/", "map", Role.REVIEWER)]
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/map/", endpoints.Map.as_view(), name="map"),
    path("datasets/<str:name>/map/piles/", endpoints.pick, name="map-piles"),
    path("scans/<int:pk>/alike/", endpoints.alike, name="scan-alike"),
]
