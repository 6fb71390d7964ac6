from knox.models import AuthToken

from tests.routes import ADMIN, ANYONE, OUTSIDER

ROUTES = {
    "oidc": ("", {"get": ANYONE}),
    "oidc-callback": ("", {"get": ANYONE}),
    "privacy": ("dataset", {"get": ADMIN}),
    "api:tokens": ("", {"get": OUTSIDER, "post": OUTSIDER}),
    "api:token": ("token", {"delete": ADMIN}),
    "api:erasures": ("dataset", {"get": ADMIN, "post": ADMIN}),
    "api:erasure-preview": ("dataset", {"post": ADMIN}),
    "api:expired": ("dataset", {"get": ADMIN}),
    "api:audit-log": ("dataset", {"get": ADMIN}),
}


def add_things(things):
    things["token"] = AuthToken.objects.create(things["upload"].owner)[0].token_key
