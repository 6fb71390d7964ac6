from django.urls import URLPattern, URLResolver, path

from classifier import api as endpoints
from classifier.autolabel import urls as autolabel
from classifier.findings import urls as findings
from classifier.map import urls as the_map
from classifier.reading import urls as reading
from classifier.studies import urls as studies
from classifier.versions import urls as versions

PARTS = [autolabel, findings, the_map, reading, studies, versions]

pages = [page for part in PARTS for page in part.pages]

api: list[URLPattern | URLResolver] = [
    *(endpoint for part in PARTS for endpoint in part.api),
    path("identify/", endpoints.identify, name="identify"),
    path("datasets/<str:name>/jobs/", endpoints.start_job, name="dataset-jobs"),
    path("designs/<str:code>/lookalikes/", endpoints.design_lookalikes, name="lookalikes"),
]
