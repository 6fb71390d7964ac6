from django.urls import URLPattern, URLResolver, path

from classifier.findings import api as findings
from classifier.findings import discovery_api as discoveries
from idcurate.core.models import Role
from labeler.views import page

pages: list[URLPattern | URLResolver] = [
    page("findings/", "findings", Role.REVIEWER),
    page("discoveries/", "discoveries", Role.REVIEWER),
]
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/audit/", findings.Auditing.as_view(), name="audit"),
    path("datasets/<str:name>/findings/", findings.finding_list, name="findings"),
    path("datasets/<str:name>/findings/pile/", findings.pile, name="findings-pile"),
    path("datasets/<str:name>/findings/<int:pk>/", findings.outcome, name="finding"),
    path("datasets/<str:name>/discoveries/", discoveries.Discoveries.as_view(), name="discoveries"),
    path(
        "datasets/<str:name>/discoveries/<int:pk>/design/",
        discoveries.design,
        name="discovery-design",
    ),
    path(
        "datasets/<str:name>/discoveries/<int:pk>/picture/",
        discoveries.picture,
        name="discovery-picture",
    ),
    path("datasets/<str:name>/discoveries/<int:pk>/pile/", discoveries.pile, name="discovery-pile"),
]
