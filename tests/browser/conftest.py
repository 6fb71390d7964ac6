import re
import shutil
from types import SimpleNamespace

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from benchmarks.product import Product
from tests.browser.actions import log_in, look_at
from tests.support import DESIGNS, photo_jpeg, wait_until, zipped

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server_settings():
    return {}


@pytest.fixture(scope="module")
def server(tmp_path_factory, empty_home, server_settings):
    """`start` in a process of its own, with real workers."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed, so the browser tests were left out")
    home = shutil.copytree(empty_home, tmp_path_factory.mktemp("own") / "home")
    if settings.POSTGRESQL:
        (home / "idcurate.sqlite3").unlink()
        server_settings = {**server_settings, "DATABASE_URL": settings.POSTGRESQL.new_database()}
    product = Product(home, **server_settings)
    with product.serving() as printed:
        yield SimpleNamespace(run=product.run, manage=product.manage, **printed)


@pytest.fixture(scope="module")
def browser(server):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as it,
    ):
        yield it


@pytest.fixture
def new_page(server, browser):
    """Opens a separate browser profile. A script error or a breach of policy fails the test."""
    faults = []

    def new_page():
        page = browser.new_page(base_url=server.address, viewport={"width": 1440, "height": 900})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield new_page
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page, server):
    """Logged in as the first admin."""
    page = new_page()
    page.goto("/")
    log_in(page, server)
    expect(page.get_by_role("heading", name="Datasets")).to_be_visible()
    return page


@pytest.fixture(scope="module")
def token(server, catalog_folder):
    """A superuser's, once the catalog is filled."""
    server.run("import_catalog", catalog_folder)
    return server.run("create_token", "script", "--role", "admin").lines[0]["token"]


@pytest.fixture
def api(page, token):
    def call(method, path, **options):
        headers = {"Authorization": f"Token {token}"}
        answer = page.request.fetch(f"/api/v1/{path}", method=method, headers=headers, **options)
        assert answer.ok, answer.text()
        return answer.json() if answer.body() else None

    return call


@pytest.fixture
def make_dataset(page, api, request):
    """Makes a dataset of 0.jpg, 1.jpg... that show these designs, and returns its name."""

    def make(designs, suffix=""):
        name = re.sub(r"\W", "", request.node.name)[5:60] + suffix
        photos = zipped({f"{n}.jpg": photo_jpeg(design, n + 1) for n, design in enumerate(designs)})
        api("POST", "datasets/", data={"name": name})
        upload = api("POST", "uploads/")["id"]
        file = {"name": "heap.zip", "mimeType": "application/zip", "buffer": photos}
        api("POST", f"uploads/{upload}/files/", multipart={"file": file})
        api("POST", f"datasets/{name}/imports/", data={"upload": upload})
        wait_until(lambda: api("GET", f"datasets/{name}/")["suggested"] == len(designs))
        return name

    return make


@pytest.fixture
def heap(page, make_dataset):
    """The name of a fresh dataset, open in the labeler at the first of its three scans."""
    name = make_dataset(DESIGNS[:3])
    page.goto(f"/datasets/{name}/label/")
    look_at(page, "0.jpg")
    return name
