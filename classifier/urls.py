from django.urls import URLPattern, URLResolver, path

from classifier import api as endpoints
from classifier.findings import urls as findings
from classifier.map import urls as the_map
from classifier.studies import urls as studies
from classifier.versions import urls as versions

pages = [*findings.pages, *the_map.pages, *studies.pages, *versions.pages]

api: list[URLPattern | URLResolver] = [
    *findings.api,
    *the_map.api,
    *studies.api,
    *versions.api,
    path("identify/", endpoints.identify, name="identify"),
    path("datasets/<str:name>/jobs/", endpoints.start_job, name="dataset-jobs"),
    path("designs/<str:code>/lookalikes/", endpoints.design_lookalikes, name="lookalikes"),
]
