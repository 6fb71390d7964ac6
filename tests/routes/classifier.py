from tests.routes import ADMIN, OUTSIDER

ROUTES = {
    "api:lookalikes": ("design", {"get": OUTSIDER}),
    "api:identify": ("", {"post": OUTSIDER}),
    "api:dataset-jobs": ("dataset", {"post": ADMIN}),
}
