from django.urls import URLPattern, URLResolver, include, path

from idcurate.core.models import Role
from labeler import signing_in, views
from labeler.api import datasets, designs, exports, labels, privacy, queues, scans, snapshots, team

pages = [
    path("", views.dataset_list, name="datasets"),
    path("invitations/<str:secret>/", views.invitation_page, name="invitation"),
    path("oidc/", signing_in.begin, name="oidc"),
    path("oidc/callback/", signing_in.finish, name="oidc-callback"),
    views.page("", "dataset"),
    views.page("label/", "labeler"),
    views.page("grid/", "grid"),
    views.page("scans/", "scans"),
    views.page("team/", "team", Role.REVIEWER),
    views.page("files/", "files", Role.ADMIN),
    views.page("settings/", "settings", Role.ADMIN),
    views.page("privacy/", "privacy", Role.ADMIN),
    views.page("snapshots/", "snapshots", Role.ADMIN),
]

_of_a_dataset = [
    path("", datasets.DatasetDetail.as_view(), name="dataset"),
    path("designs/", designs.DatasetDesigns.as_view(), name="dataset-designs"),
    path("imports/", datasets.start_import, name="dataset-imports"),
    path("scans/", queues.scan_list, name="scans"),
    path("scans/count/", queues.scan_count, name="scan-count"),
    path("scans/excluded/", queues.exclusion, name="exclusion"),
    path("scans/move/", queues.move, name="move"),
    path("next/", queues.next_scan, name="next"),
    path("grid/", queues.Grid.as_view(), name="grid"),
    path("piles/<int:pk>/", queues.pile, name="pile"),
    path("leases/", queues.release, name="leases"),
    path("steps/<uuid:step>/", labels.Step.as_view(), name="step"),
    path("revert/", labels.Revert.as_view(), name="revert"),
    path("dashboard/", team.progress, name="dashboard"),
    path("people/", team.people, name="people"),
    path("members/", team.members, name="members"),
    path("members/<str:person>/", team.member, name="member"),
    path("invitations/", team.Invitations.as_view(), name="invitations"),
    path("invitations/<int:pk>/", team.revoke_invitation, name="invitation"),
    path("tags/", team.Tags.as_view(), name="tags"),
    path("tags/<int:pk>/", team.delete_tag, name="tag"),
    path("snapshots/", snapshots.SnapshotList.as_view(), name="snapshots"),
    path("exports/", exports.ExportList.as_view(), name="exports"),
    path("erasures/", privacy.ErasureList.as_view(), name="erasures"),
    path("erasures/preview/", privacy.preview, name="erasure-preview"),
    path("expired/", privacy.expired, name="expired"),
    path("log/", privacy.AuditLog.as_view(), name="audit-log"),
]

_of_a_scan = [
    path("", scans.ScanDetail.as_view(), name="scan"),
    path("label/", labels.label, name="scan-label"),
    path("history/", labels.scan_history, name="scan-history"),
    path("image/", scans.image, name="scan-image"),
    path("straightened/", scans.straightened, name="scan-straightened"),
    path("reference/", scans.Promotion.as_view(), name="scan-reference"),
    path("reference/shared/", scans.Sharing.as_view(), name="scan-sharing"),
    path("gold/", scans.Gold.as_view(), name="scan-gold"),
    path("pair/", scans.Pairing.as_view(), name="scan-pair"),
]

api: list[URLPattern | URLResolver] = [
    path("datasets/", datasets.DatasetList.as_view(), name="datasets"),
    path("datasets/<str:name>/", include(_of_a_dataset)),
    path("scans/<int:pk>/", include(_of_a_scan)),
    path("designs/<str:code>/usage/", datasets.design_usage, name="design-usage"),
    path(
        "references/<int:pk>/private/",
        designs.private_reference_image,
        name="private-reference-image",
    ),
    path("snapshots/<int:pk>/", snapshots.SnapshotDetail.as_view(), name="snapshot"),
    path("snapshots/<int:pk>/comparison/", snapshots.comparison, name="snapshot-comparison"),
    path("snapshots/<int:pk>/changes/", snapshots.changes, name="snapshot-changes"),
    path("exports/<int:pk>/", exports.ExportFile.as_view(), name="export"),
]
