from classifier.models import ModelVersion
from tests.routes import ADMIN

ROUTES = {
    "api:models": ("dataset", {"get": ADMIN, "post": ADMIN}),
    "api:retraining": ("dataset", {"get": ADMIN, "put": ADMIN}),
    "api:model": ("model", {"get": ADMIN, "delete": ADMIN}),
    "api:activate-model": ("model", {"post": ADMIN}),
    "api:model-mistakes": ("model", {"get": ADMIN}),
    "api:model-download": ("model", {"get": ADMIN, "post": ADMIN}),
    "api:model-insight": ("model scan", {"get": ADMIN, "post": ADMIN}),
    "api:model-insight-picture": ("model scan", {"get": ADMIN}),
}


def add_things(things):
    sizes = {"version": 1, "trained_on": 0, "tested_on": 0, "seconds": 0, "classes": []}
    folder = f"{things['dataset'].folder}/models/made-up"
    things["model"] = ModelVersion.objects.create(
        dataset=things["dataset"], snapshot=things["snapshot"], folder=folder, **sizes
    )
