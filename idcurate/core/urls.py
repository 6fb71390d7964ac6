from django.urls import path, re_path

from idcurate.core import accounts
from idcurate.core import api as endpoints

pages = [re_path(r"^metrics/?$", endpoints.metrics, name="metrics")]

api = [
    path("jobs/", endpoints.Jobs.as_view(), name="jobs"),
    path("jobs/<int:pk>/", endpoints.job_detail, name="job"),
    path("jobs/<int:pk>/cancel/", endpoints.cancel_job, name="cancel-job"),
    path("jobs/<int:pk>/retry/", endpoints.retry_job, name="retry-job"),
    path("uploads/", endpoints.create_upload, name="uploads"),
    path("uploads/<uuid:pk>/files/", endpoints.add_files, name="upload-files"),
    path("tokens/", accounts.Tokens.as_view(), name="tokens"),
    path("tokens/<str:key>/", accounts.revoke_token, name="token"),
]
