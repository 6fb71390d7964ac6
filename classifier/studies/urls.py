from django.urls import URLPattern, URLResolver, path

from classifier.studies import api as endpoints
from classifier.studies.views import study_page
from idcurate.core.models import Role
from labeler.views import page

pages: list[URLPattern | URLResolver] = [
    page("compare/", "compare", Role.ADMIN),
    path("datasets/<str:name>/compare/<int:pk>/", study_page, name="study"),
]
api: list[URLPattern | URLResolver] = [
    path("methods/", endpoints.methods, name="methods"),
    path("datasets/<str:name>/apply/", endpoints.apply_method, name="apply-method"),
    path("datasets/<str:name>/studies/", endpoints.StudyList.as_view(), name="studies"),
    path("studies/<int:pk>/", endpoints.StudyDetail.as_view(), name="study"),
    path("studies/<int:pk>/csv/", endpoints.study_csv, name="study-csv"),
    path("studies/<int:pk>/html/", endpoints.study_html, name="study-html"),
    path("studies/<int:pk>/keypoints/", endpoints.study_keypoints, name="study-keypoints"),
]
