from idcurate.core import files
from labeler import snapshots
from tests.routes import ADMIN, REVIEWER

ROUTES = {
    "api:exports": ("dataset", {"get": ADMIN, "post": ADMIN}),
    "api:export": ("export", {"get": ADMIN, "delete": ADMIN}),
    "snapshots": ("dataset", {"get": ADMIN}),
    "api:snapshots": ("dataset", {"get": ADMIN, "post": ADMIN}),
    "api:snapshot": ("snapshot", {"get": ADMIN, "delete": ADMIN}),
    "api:snapshot-comparison": ("snapshot", {"get": ADMIN}),
    "api:snapshot-changes": ("snapshot", {"get": ADMIN}),
    "map": ("dataset", {"get": REVIEWER}),
    "api:map": ("dataset", {"get": REVIEWER, "post": REVIEWER}),
    "api:map-piles": ("dataset", {"post": REVIEWER}),
    "api:scan-alike": ("scan", {"get": REVIEWER}),
}


def add_things(things):
    dataset = things["dataset"]
    things["snapshot"] = snapshot = snapshots.take(dataset)
    files.write("export.zip", b"")
    things["export"] = dataset.exports.create(
        snapshot=snapshot, file="export.zip", size=0, counts={}
    )
