"""Training, the registry and a look inside the CNN, in the admin."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import backbone
from tests.browser.actions import scans, serious_faults
from tests.support import CODES, DESIGNS

pytestmark = pytest.mark.slow
LONG = 300_000


def assert_accessible(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_timeout(200)  # links fade from one colour to the other
        assert serious_faults(page) == []


def is_drawn(picture):
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_from_retrain_to_a_look_inside_and_a_rollback(page, server, api, make_dataset):
    backbone.copy_into(Path(server.home, "files"))
    name = make_dataset([*DESIGNS[:2] * 5, DESIGNS[2]])
    heap = scans(page, name)
    for scan in heap[:10]:
        api("PUT", f"scans/{scan['id']}/label/", data={"label": scan["suggested"]})
    # A wrong label in the test split, so that there is a mistake to show.
    api("PATCH", f"scans/{heap[10]['id']}/", data={"for_testing": True})
    api("PUT", f"scans/{heap[10]['id']}/label/", data={"label": CODES[3]})

    page.goto(f"/datasets/{name}/")
    page.get_by_role("link", name="Training").click()
    training = page.url
    expect(page.get_by_text("None has been trained yet")).to_be_visible()
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#curves .second circle").first).to_be_visible(timeout=LONG)
    page.get_by_role("link", name="See the new version").click(timeout=LONG)

    expect(page.locator("#figures")).to_contain_text("66.7%")
    expect(page.locator("#pairs")).to_contain_text(f"Labelled {CODES[3]}Taken for {CODES[2]}")
    expect(page.locator("#plots figure")).to_have_count(3)
    assert_accessible(page)
    page.locator("#mistakes a").click()
    expect(page.locator("#answer")).to_contain_text(f"{CODES[2]}, with a probability")
    expect(page.get_by_alt_text("Grad-CAM overlay")).to_be_visible(timeout=LONG)
    is_drawn(page.get_by_alt_text("Grad-CAM overlay"))
    is_drawn(sheet := page.locator(".sheet").first)
    sheet.click(position={"x": 1.5 * sheet.bounding_box()["width"] / 8, "y": 5})
    is_drawn(page.get_by_alt_text("Filter 2 of"))
    assert_accessible(page)

    page.goto(training)
    expect(page.get_by_text("since cnn last started: 0")).to_be_visible()
    page.get_by_label("new checked labels").fill("1")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert_accessible(page)
    api("PUT", f"scans/{heap[10]['id']}/label/", data={"label": CODES[2]})
    for _ in range(LONG // 500):
        if len(api("GET", f"datasets/{name}/models/")["results"]) == 2:
            break
        page.wait_for_timeout(500)
    page.get_by_role("link", name="All versions").click()
    first = page.get_by_role("row", name="cnn 1 of")
    first.get_by_role("button", name="Make active").click()
    expect(first.get_by_role("cell", name="Active", exact=True)).to_be_visible()
