from django.urls import URLPattern, URLResolver, path

from idcurate.core.models import Role
from labeler import views
from labeler.api import exports, snapshots

pages: list[URLPattern | URLResolver] = [views.page("snapshots/", "snapshots", Role.ADMIN)]
api: list[URLPattern | URLResolver] = [
    path("datasets/<str:name>/exports/", exports.ExportList.as_view(), name="exports"),
    path("exports/<int:pk>/", exports.ExportFile.as_view(), name="export"),
    path("datasets/<str:name>/snapshots/", snapshots.SnapshotList.as_view(), name="snapshots"),
    path("snapshots/<int:pk>/", snapshots.SnapshotDetail.as_view(), name="snapshot"),
    path("snapshots/<int:pk>/comparison/", snapshots.comparison, name="snapshot-comparison"),
    path("snapshots/<int:pk>/changes/", snapshots.changes, name="snapshot-changes"),
]
