from django.urls import URLPattern, URLResolver, include, path

from classifier.versions import api as endpoints

_of_a_model = [
    path("", endpoints.ModelDetail.as_view(), name="model"),
    path("activate/", endpoints.activate_model, name="activate-model"),
    path("mistakes/", endpoints.MistakeList.as_view(), name="model-mistakes"),
    path("download/", endpoints.Download.as_view(), name="model-download"),
    path("scans/<int:scan>/", endpoints.ScanInsight.as_view(), name="model-insight"),
    path("scans/<int:scan>/picture/", endpoints.insight_picture, name="model-insight-picture"),
]

pages: list[URLPattern | URLResolver] = []
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/models/", endpoints.ModelList.as_view(), name="models"),
    path("datasets/<str:name>/retraining/", endpoints.RetrainingRule.as_view(), name="retraining"),
    path("models/<int:pk>/", include(_of_a_model)),
]
