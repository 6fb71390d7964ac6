from django.urls import URLPattern, URLResolver, path

from classifier.autolabel import api as endpoints
from idcurate.core.models import Role
from labeler.views import page

pages: list[URLPattern | URLResolver] = [page("autolabel/", "autolabel", Role.REVIEWER)]
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/autolabel/", endpoints.Autolabel.as_view(), name="autolabel"),
    path("datasets/<str:name>/autolabel/sample/", endpoints.draw_sample, name="autolabel-sample"),
]
