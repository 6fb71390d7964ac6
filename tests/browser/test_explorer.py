import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import drop, labels, look_at
from tests.support import CODES, DESIGNS, photo_jpeg, write_files


@pytest.fixture(autouse=True)
def filled(page, server, catalog_folder):
    server.run("import_catalog", catalog_folder)


def test_browse_search_and_search_by_photo(page, tmp_path):
    tiles = page.locator(".tile")
    page.goto("/catalog/")
    expect(tiles).to_have_count(len(CODES))
    passports = sum(code[4] == "A" for code in CODES)
    page.get_by_label("category").select_option(label=f"A · Passport ({passports})")
    expect(tiles).to_have_count(passports)
    page.reload()
    expect(tiles).to_have_count(passports)
    page.get_by_label("category").select_option("")
    page.get_by_role("searchbox").fill(CODES[2].lower())
    expect(tiles).to_have_text([re.compile(CODES[2])])

    drop(page, write_files(tmp_path, {"who.jpg": photo_jpeg(DESIGNS[1], 3)}) / "who.jpg")
    expect(page.get_by_role("status")).to_contain_text(f"who.jpg shows {CODES[1]}")
    tiles.first.click()
    page.get_by_role("button", name="Zoom").first.click()
    expect(page.locator("#zoom img")).to_be_visible()


def test_a_local_design_from_creation_to_retirement(page, tmp_path):
    page.goto("/catalog/add/")
    page.get_by_label("Code", exact=True).fill("<i>badge #1")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_text("It has no reference")).to_be_visible()
    write_files(tmp_path, {"any.jpg": photo_jpeg(DESIGNS[3], 1)})
    page.get_by_label("Add a picture").set_input_files(tmp_path / "any.jpg")
    expect(page.locator("#sides img")).to_have_count(1)

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Title").fill("Staff badge")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#subtitle")).to_have_text("Staff badge")

    page.get_by_role("button", name="Merge into").click()
    page.get_by_role("button", name=CODES[0]).first.click()
    expect(page.locator("#merged-into")).to_have_text(CODES[0])
    page.get_by_role("button", name="Undo the merge").click()
    page.get_by_role("button", name="Retire").click()
    expect(page.locator("#state")).to_contain_text("Retired")
    page.goto("/catalog/health/")
    expect(page.locator("#no_reference h2")).to_contain_text("None")


def test_one_click_in_the_side_panel_labels_the_scan(page, server, tmp_path):
    server.run("import_scans", "heap", write_files(tmp_path, {"a.jpg": photo_jpeg(DESIGNS[0], 1)}))
    server.run("suggest", "heap")
    page.goto("/datasets/heap/label/")
    look_at(page, "a.jpg")
    page.keyboard.press("+")
    page.get_by_label("Search the explorer").press_sequentially(CODES[1])
    expect(page.locator("#explorer").get_by_role("status")).to_have_text("1 design")
    page.locator("#explorer .tile").first.click()
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    assert labels(page, "heap") == [CODES[1]]
