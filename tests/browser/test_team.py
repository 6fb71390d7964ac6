import pytest
from playwright.sync_api import expect

from tests.browser.actions import labels, look_at, press, saved, serious_faults
from tests.support import CODES, DESIGNS


@pytest.fixture
def invite(page, new_page):
    """Brings a new annotator in by link, and returns their page."""

    def invite(dataset, name):
        page.goto(f"/datasets/{dataset}/team/")
        page.get_by_role("button", name="Make an invitation link").click()
        expect(page.locator("#link")).to_be_visible()
        theirs = new_page()
        theirs.goto(page.locator("#link").input_value())
        theirs.get_by_label("Username").fill(name)
        for box in theirs.locator("[type=password]").all():
            box.fill("a long enough phrase")
        theirs.get_by_role("button", name="Join").click()
        expect(theirs.get_by_role("heading", name=dataset)).to_be_visible()
        return theirs

    return invite


def set_share(page, dataset, label, percent):
    page.goto(f"/datasets/{dataset}/settings/")
    page.get_by_label(label).fill(percent)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("✓ Saved")).to_be_visible()


def test_members_see_only_their_dataset_and_never_the_same_scan(page, heap, make_dataset, invite):
    shared = make_dataset(DESIGNS[:1] * 7, "2")
    first, second = invite(shared, "first"), invite(shared, "second")
    first.goto("/")
    expect(first.locator(".card h2")).to_have_text([shared])
    assert first.goto(f"/datasets/{heap}/").status == 404
    first.goto(f"/datasets/{shared}/label/")
    look_at(first, "0.jpg")
    first.wait_for_load_state("networkidle")
    second.goto(f"/datasets/{shared}/grid/")
    expect(second.locator(".cell")).to_have_count(2)


def test_overlap_review_revert_and_the_dashboard(page, make_dataset, invite):
    heap = make_dataset(DESIGNS[:2])
    set_share(page, heap, "Overlap", "100")
    for name, last_key in [("careful", "Enter"), ("careless", "0")]:
        theirs = invite(heap, name)
        theirs.get_by_role("link", name="Start labelling").click()
        press(theirs, "0.jpg", "Enter", "1.jpg", last_key)
        saved(theirs, heap)

    page.reload()
    expect(page.locator("#agreed")).to_have_text("50.0% of 2")
    page.get_by_role("link", name="Review them").click()
    expect(page.locator("#verdict")).to_contain_text("careless: Not in the catalog")
    look_at(page, "1.jpg")
    page.locator(".option", has_text=CODES[1]).click()
    assert saved(page, heap) == CODES[:2]
    page.goto(f"/datasets/{heap}/")
    expect(page.locator("#classes a")).to_have_count(2)
    expect(page.locator("#methods")).to_contain_text("100.0% of 2")
    expect(page.locator("#time-left")).to_have_text("Done")

    page.get_by_role("link", name="Team").click()
    page.get_by_label("Person").select_option("careless")
    page.get_by_label("From").fill("2020-01-01T00:00")
    page.get_by_role("button", name="Revert").click()
    expect(page.locator("#revert-job")).to_contain_text("reverted: 2")
    assert labels(page, heap) == [None, CODES[1]]
    page.goto(f"/datasets/{heap}/label/")
    press(page, "0.jpg", ";")
    expect(page.get_by_label("History")).to_contain_text(f"admin reverted {CODES[0]}")


def test_a_gold_scan_measures_an_annotator_unannounced(page, heap, invite):
    press(page, "Enter", "1.jpg", "ArrowLeft", "0.jpg")
    page.get_by_role("button", name="Make it gold").click()
    expect(page.locator("#marks")).to_contain_text("gold")
    set_share(page, heap, "Gold scans", "100")
    theirs = invite(heap, "measured")
    theirs.get_by_role("link", name="Start labelling").click()
    look_at(theirs, "0.jpg")
    expect(theirs.locator("#marks")).to_be_empty()
    press(theirs, "0", "1.jpg")
    saved(theirs, heap)
    page.reload()
    expect(page.get_by_role("row", name="measured")).to_contain_text("0.0% of 1")
    assert labels(page, heap)[0] == CODES[0]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(page, heap, scheme):
    page.emulate_media(color_scheme=scheme)
    faults = {}
    for key in ["Enter", "+", ";", "Escape", "?"]:
        press(page, key)
        faults[key] = serious_faults(page)
    tabs = [
        f"/datasets/{heap}/{tab}" for tab in ["", "grid/", "scans/", "team/", "files/", "settings/"]
    ]
    for path in [
        *tabs,
        "/",
        "/catalog/",
        "/catalog/add/",
        "/catalog/health/",
        f"/designs/{CODES[0]}/",
        "/login/",
    ]:
        page.goto(path)
        faults[path] = serious_faults(page)
    assert {where: found for where, found in faults.items() if found} == {}
