from tests.routes import ADMIN, ANNOTATOR, OUTSIDER

ROUTES = {
    "reading": ("dataset", {"get": ADMIN}),
    "api:read-mrz": ("", {"post": OUTSIDER}),
    "api:reading": ("dataset", {"get": ADMIN, "post": ADMIN}),
    "api:fields": ("dataset reference", {"get": ADMIN, "put": ADMIN}),
    "api:scan-text": ("scan", {"get": ANNOTATOR, "put": ANNOTATOR}),
    "api:text-crop": ("scan text", {"get": ANNOTATOR}),
}


def add_things(things):
    scan = things["scan"]
    things["text"] = scan.texts.create(field="name", quad=scan.quad, confidence=1)
