from tests.routes import ADMIN, OUTSIDER

ROUTES = {
    "compare": ("dataset", {"get": ADMIN}),
    "study": ("dataset study", {"get": ADMIN}),
    "api:methods": ("", {"get": OUTSIDER}),
    "api:apply-method": ("dataset", {"post": ADMIN}),
    "api:studies": ("dataset", {"get": ADMIN, "post": ADMIN}),
    "api:study": ("study", {"get": ADMIN, "delete": ADMIN}),
    "api:study-csv": ("study", {"get": ADMIN}),
    "api:study-html": ("study", {"get": ADMIN}),
    "api:study-keypoints": ("study", {"get": ADMIN}),
}


def add_things(things):
    things["study"] = things["dataset"].studies.create(methods=["orb"], sample=1)
