from django.urls import URLPattern, URLResolver, path

from classifier.versions import api as endpoints

pages: list[URLPattern | URLResolver] = []
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/models/", endpoints.ModelList.as_view(), name="models"),
    path("models/<int:pk>/activate/", endpoints.activate_model, name="activate-model"),
]
