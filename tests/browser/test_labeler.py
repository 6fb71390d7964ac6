import pytest
from playwright.sync_api import expect

from tests.browser.actions import labels, look_at
from tests.support import CODES, DESIGNS, photo_jpeg, write_files


@pytest.fixture
def heap(page, server, catalog_folder, tmp_path, request):
    """The name of a fresh dataset, open in the labeler at the first of its three scans."""
    name = request.node.name
    write_files(tmp_path, {f"{n}.jpg": photo_jpeg(DESIGNS[n], n + 1) for n in range(3)})
    if not page.request.get("/api/v1/designs/").json()["count"]:
        server.run("import_catalog", catalog_folder)
    server.run("import_scans", name, tmp_path)
    page.goto(f"/datasets/{name}/")
    expect(page.locator("#count-suggested")).to_have_text("3")
    page.goto(f"/datasets/{name}/label/")
    look_at(page, "0.jpg")
    return name


def saved_labels(page, heap):
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    return labels(page, heap)


def test_a_held_key_labels_one_scan(page, heap):
    page.keyboard.down("Enter")
    look_at(page, "1.jpg")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert saved_labels(page, heap) == [CODES[0], None, None]


def test_back_corrects_and_skip_comes_round_again(page, heap):
    second_best = page.get_by_role("option").nth(1).locator(".names strong").inner_text()
    for key, then in [("Enter", 1), ("ArrowLeft", 0), ("2", 1), ("ArrowRight", 2)]:
        page.keyboard.press(key)
        look_at(page, f"{then}.jpg")
    page.keyboard.press("-")
    assert saved_labels(page, heap) == [second_best, None, "nodocument"]
    expect(page.locator("#finished-why")).to_contain_text("1 still without a label")
    page.get_by_role("button", name="Look again").click()
    look_at(page, "1.jpg")


def test_a_search_that_finds_nothing_labels_nothing(page, heap):
    page.keyboard.type("no such design")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No design matches.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("option").first).to_contain_text(CODES[0])
    assert labels(page, heap) == [None, None, None]


def test_a_label_made_offline_survives_a_reload(page, heap):
    page.route("**/scans/*/label/", lambda route: route.abort())
    page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_contain_text("1 not saved yet")
    page.reload()
    look_at(page, "1.jpg")
    assert labels(page, heap) == [None, None, None]
    page.unroute("**/scans/*/label/")
    assert saved_labels(page, heap) == [CODES[0], None, None]


def test_a_label_on_stale_data_is_shown_as_a_conflict(page, server, heap, tmp_path):
    write_files(tmp_path, {"labels.csv": f"file,label\n0.jpg,{CODES[3]}\n"})
    server.run("import_scans", heap, tmp_path, "--labels", tmp_path / "labels.csv")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"labelled '{CODES[3]}' after you loaded it")
    assert labels(page, heap)[0] == CODES[3]
