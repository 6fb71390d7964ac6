from idcurate.core import files
from tests.routes import REVIEWER
from tests.support import picture

ROUTES = {
    "findings": ("dataset", {"get": REVIEWER}),
    "api:audit": ("dataset", {"get": REVIEWER, "post": REVIEWER}),
    "api:findings": ("dataset", {"get": REVIEWER}),
    "api:findings-pile": ("dataset", {"post": REVIEWER}),
    "api:finding": ("dataset finding", {"put": REVIEWER}),
    "discoveries": ("dataset", {"get": REVIEWER}),
    "api:discoveries": ("dataset", {"get": REVIEWER, "post": REVIEWER}),
    "api:discovery-design": ("dataset discovery", {"put": REVIEWER}),
    "api:discovery-picture": ("dataset discovery", {"get": REVIEWER}),
    "api:discovery-pile": ("dataset discovery", {"post": REVIEWER}),
}


def add_things(things):
    things["finding"] = things["dataset"].findings.create(kind="dark", weight=0)
    things["finding"].mentions.create(scan=things["scan"])
    things["discovery"] = things["dataset"].discoveries.create(best=things["scan"], holders=1)
    files.write(things["discovery"].file, picture(0))
