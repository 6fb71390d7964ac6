from tests.routes import ADMIN, REVIEWER

ROUTES = {
    "autolabel": ("dataset", {"get": REVIEWER}),
    "api:autolabel": ("dataset", {"get": REVIEWER, "post": ADMIN, "delete": ADMIN}),
    "api:autolabel-sample": ("dataset", {"post": REVIEWER}),
}
