"""Each module has ROUTES, name: (things in its URL, least rank by method), and may add things."""

# From least to most access. The dataset's admin is also staff, and owns the job and the upload.
ANYONE, OUTSIDER, ANNOTATOR, REVIEWER, ADMIN, SUPERUSER = range(6)
