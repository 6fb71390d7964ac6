from classifier.models import ModelVersion
from tests.routes import ADMIN

ROUTES = {
    "api:models": ("dataset", {"get": ADMIN}),
    "api:activate-model": ("model", {"post": ADMIN}),
}


def add_things(things):
    sizes = {"version": 1, "trained_on": 0, "tested_on": 0, "seconds": 0, "classes": []}
    things["model"] = ModelVersion.objects.create(
        dataset=things["dataset"], snapshot=things["snapshot"], **sizes
    )
