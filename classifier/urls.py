from django.urls import path

from classifier import api as endpoints

api = [
    path("identify/", endpoints.identify, name="identify"),
    path("datasets/<str:name>/jobs/", endpoints.start_job, name="dataset-jobs"),
    path("datasets/<str:name>/models/", endpoints.ModelList.as_view(), name="models"),
    path("designs/<str:code>/lookalikes/", endpoints.design_lookalikes, name="lookalikes"),
    path("models/<int:pk>/activate/", endpoints.activate_model, name="activate-model"),
]
