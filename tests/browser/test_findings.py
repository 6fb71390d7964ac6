from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import backbone
from tests.browser.actions import scans
from tests.findings.support import changed, jpeg
from tests.support import DESIGNS, UNLISTED, write_files

A, B = DESIGNS[:2]
A_JOB = 600_000  # jobs get only idle processor time, and a busy machine has little


def look(page, tmp_path, name):
    """Axe finds nothing serious in either scheme. The pictures are for whoever reads a failure."""
    page.wait_for_load_state("networkidle")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=tmp_path / f"{name}-{scheme}.png")
        found = Axe().run(page).response["violations"]
        assert not [each for each in found if each["impact"] in ("serious", "critical")]


@pytest.fixture
def heap(server, token, tmp_path):
    files = {f"new{n}.jpg": jpeg(UNLISTED, n) for n in range(1, 6)}
    files |= {"flipped.jpg": jpeg(A, 1), "a.jpg": jpeg(A, 2)}
    files |= {"b.jpg": changed(jpeg(A, 2), lambda one: one.rotate(180))}
    write_files(tmp_path / "in", files)
    write_files(tmp_path, {"labels.csv": f"file,label\nflipped.jpg,{B.code}\n"})
    backbone.copy_into(Path(server.home, "files"))
    server.run("import_scans", "heap", tmp_path / "in", "--labels", tmp_path / "labels.csv")


def test_findings_are_fixed_by_key_and_a_new_design_is_named(page, heap, tmp_path):
    page.goto("/datasets/heap/findings/")
    expect(page.get_by_text("Not audited yet")).to_be_visible()
    page.get_by_role("button", name="Run an audit").click()
    expect(page.locator("#title")).to_have_text("Likely wrong labels: 1 of 1", timeout=A_JOB)
    look(page, tmp_path, "wrong")
    for key, left in [("Enter", ""), ("z", ": 1 of 1"), ("Enter", "")]:
        page.keyboard.press(key)
        expect(page.locator("#title")).to_have_text(f"Likely wrong labels{left}")

    page.get_by_role("link", name="Duplicates").click()
    expect(page.locator("#title")).to_have_text("Duplicates: 1 of 1")
    page.keyboard.press("2")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("b.jpg")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is left here.")).to_be_visible()
    labels = {scan["file"].split("/")[-1]: scan["label"] for scan in scans(page, "heap")}
    assert (labels["flipped.jpg"], "a.jpg" in labels, "b.jpg" in labels) == (A.code, False, True)

    page.get_by_role("link", name="New designs").click()
    expect(page.get_by_text("5 scans of no known design")).to_be_visible()
    page.get_by_role("button", name="Look for new designs").click()
    page.get_by_label("Design", exact=True).fill(A.code, timeout=A_JOB)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Assign the group to it instead.")).to_be_visible()
    look(page, tmp_path, "group")
    page.get_by_label("Design", exact=True).fill("<b>staff card")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="<b>staff card: 5 scans")).to_be_visible()
    expect(page.locator(".discovery .job")).to_contain_text("suggested: 5", timeout=A_JOB)
    page.get_by_role("link", name="Confirm its scans in the grid").click()
    expect(page.locator("img[src*='/scans/']:not(#closer *)")).to_have_count(4)
