"""Every route as every kind of visitor. A route that is not listed here fails the test."""

import io
import re
from copy import deepcopy
from importlib import import_module
from itertools import product
from pkgutil import iter_modules

import pytest
from django.contrib import admin as django_admin
from django.core.management import call_command
from django.db import transaction
from django.urls import get_resolver, reverse
from rest_framework.test import APIClient

from idcurate.core.models import Job, Role, Upload, User
from labeler import team
from labeler.models import Scan
from prado.models import Reference
from tests import routes
from tests.support import CODES, import_pictures

PARTS = [import_module(f"tests.routes.{each.name}") for each in iter_modules(routes.__path__)]
ROUTES = {name: route for part in PARTS for name, route in part.ROUTES.items()}


@pytest.fixture
def things(catalog, dataset, admin, tmp_path):
    import_pictures(tmp_path, 1, CODES[:1])
    Scan.objects.update(found_quad=[[0, 0], [90, 0], [90, 60], [0, 60]])
    reference = Reference.objects.first()
    invitation, secret = team.invite(dataset, Role.ANNOTATOR)
    things = {
        "dataset": dataset,
        "invitation": invitation,
        "secret": secret,
        "tag": dataset.tags.create(name="screen"),
        "scan": Scan.objects.get(),
        "reference": reference,
        "picture": reference.design.detail_pictures.create(
            sha256=reference.sha256, file=reference.file, is_feature=False
        ),
        "job": Job.objects.create(started_by=admin.user, title="Retrain: heap"),
        "upload": Upload.objects.create(owner=admin.user),
    }
    for part in PARTS:
        if hasattr(part, "add_things"):
            part.add_things(things)
    return things


def route_names(patterns, prefix=""):
    for pattern in patterns:
        if not hasattr(pattern, "url_patterns"):
            yield f"{prefix}{pattern.name}"
        elif pattern.namespace != "admin":
            yield from route_names(pattern.url_patterns, prefix or f"{pattern.namespace}:")


def test_every_route_is_listed():
    assert set(route_names(get_resolver().url_patterns)) == set(ROUTES)


def test_every_route_admits_exactly_those_it_should(things, client_of, admin, settings):
    settings.OIDC_ISSUER = "unset://"
    members = [
        client_of(None, "outsider"),
        client_of(Role.ANNOTATOR),
        client_of(Role.REVIEWER),
        admin,
    ]
    visitors = [(client, deepcopy(client.cookies)) for client in [APIClient(), *members]]
    for name, (thing, methods) in ROUTES.items():
        named = {
            "dataset": "heap",
            "design": CODES[0],
            "person": "reviewer",
            "secret": things["secret"],
        }
        arguments = [
            named.get(each) or getattr(things[each], "pk", things[each]) for each in thing.split()
        ]
        for method, least in methods.items():
            for rank, (client, cookies) in enumerate(visitors):
                client.cookies = deepcopy(cookies)  # logging out removes them
                with transaction.atomic():
                    response = getattr(client, method)(reverse(name, args=arguments))
                    transaction.set_rollback(True)
                refused = response.status_code in (401, 403, 404)
                refused |= response.get("Location", "").startswith("/login/?next=")
                assert refused == (rank < least), (name, method, rank, response.status_code)


def test_the_admin_shows_staff_only_their_own_datasets(things, client_of, admin, annotator):
    stranger = client_of(None, "stranger", is_staff=True)
    for key in ("dataset", "job", "model"):
        options = things[key]._meta
        listing = reverse(f"admin:{options.app_label}_{options.model_name}_changelist")
        assert b"heap" in admin.get(listing).content
        assert admin.get(f"{listing}{things[key].pk}/change/").status_code == 200
        assert b"heap" not in stranger.get(listing).content
        assert stranger.get(f"{listing}{things[key].pk}/change/").status_code == 302
        assert annotator.get(listing).status_code == APIClient().get(listing).status_code == 302
    retrain = {"action": "train", "_selected_action": things["dataset"].pk}
    stranger.post("/admin/labeler/dataset/", retrain)
    assert not Job.objects.filter(kind="train").exists()
    assert stranger.get("/admin/core/user/").status_code == 403


def test_the_admin_turns_away_all_but_staff_on_every_route(things, client_of):
    def addresses(patterns, prefix):
        for pattern in patterns:
            route = prefix + re.sub(r"<[^>]+>", "1", str(pattern.pattern))
            if hasattr(pattern, "url_patterns"):
                yield from addresses(pattern.url_patterns, route)
            elif pattern.name not in (None, "login", "logout", "app_list"):
                yield route

    visitors = [APIClient(), client_of(None, "outsider"), client_of(Role.ADMIN, "no_staff")]
    routes = list(addresses(django_admin.site.get_urls(), "/admin/"))
    assert "/admin/core/event/" in routes
    for route, client in product(routes, visitors):
        for response in (client.get(route), client.post(route)):
            assert "login/?next=" in response.get("Location", ""), route


def test_every_admin_page_opens(things, client):
    client.force_login(User.objects.create_superuser("root"))
    for model in django_admin.site._registry:
        listing = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert client.get(listing, {"q": "a"}).status_code == 200
        if row := model.objects.first():
            assert client.get(f"{listing}{row.pk}/change/").status_code == 200


def test_scans_are_neither_cached_nor_served_as_files(things, annotator):
    scan = things["scan"]
    response = annotator.get(f"/api/v1/scans/{scan.pk}/image/", headers={"Accept": "image/jpeg"})
    assert (response["Content-Type"], response["Cache-Control"]) == (
        "image/jpeg",
        "private, no-store",
    )
    for prefix in ("/static/", "/media/", "/files/", "/"):
        assert annotator.get(prefix + scan.source.file).status_code == 404


def test_the_schema_describes_every_endpoint_without_warnings(annotator):
    from drf_spectacular.drainage import GENERATOR_STATS

    paths = annotator.get("/api/v1/schema/").json()["paths"]
    assert len(paths) == sum(name.startswith("api:") for name in ROUTES)
    assert not GENERATOR_STATS


def test_migrations_match_the_models(db):
    out = io.StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=out)
    assert "No changes" in out.getvalue()


def test_the_api_refuses_in_json(admin):
    upload = Upload.objects.create(owner=admin.user)
    too_many = {"file": [io.BytesIO(b"x") for _ in range(101)]}
    assert (
        "at most 100"
        in admin.post(f"/api/v1/uploads/{upload.pk}/files/", too_many).json()["detail"]
    )
    assert "no such endpoint" in admin.get("/api/v1/nothing/").json()["detail"]
