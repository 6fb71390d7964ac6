import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.product import Product

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """`start` in a process of its own, with real workers."""
    product = Product(tmp_path_factory.mktemp("home"))
    with product.serving() as printed:
        yield SimpleNamespace(run=product.run, **printed)


@pytest.fixture
def page(request):
    """Logged in. A script error or a breach of the content security policy fails the test."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed, so the browser tests were left out")
    server = request.getfixturevalue("server")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(base_url=server.address, viewport={"width": 1440, "height": 900})
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto("/")
        page.get_by_label("Username").fill(server.user)
        page.get_by_label("Password").fill(server.password)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Datasets")).to_be_visible()
        yield page
        browser.close()
    assert not faults
