"""By the screenful, and the browser of scans."""

from playwright.sync_api import expect

from tests.browser.actions import labels, press, saved, scans
from tests.support import CODES, DESIGNS


def look_at_grid(page, cells):
    expect(page.locator(".cell")).to_have_count(cells)
    page.wait_for_timeout(250)


def test_one_key_confirms_a_screenful_and_one_undoes_it(page, make_dataset):
    heap = make_dataset([DESIGNS[0]] * 52)
    page.goto(f"/datasets/{heap}/grid/")
    look_at_grid(page, 50)
    expect(page.get_by_alt_text("The reference").first).to_be_in_viewport()
    probability = {scan["file"].split("/")[-1]: scan["probability"] for scan in scans(page, heap)}
    shown = [cell.get_attribute("alt") for cell in page.locator(".cell img").all()]
    assert [probability[name] for name in shown] == sorted(probability.values())[:50]

    page.keyboard.press("Enter")
    look_at_grid(page, 2)
    assert saved(page, heap).count(CODES[0]) == 50
    page.keyboard.press("Control+z")
    look_at_grid(page, 50)
    assert saved(page, heap) == [None] * 52

    page.locator(".cell").nth(4).click()
    press(page, "ArrowRight", "Space", "Enter")
    look_at_grid(page, 2)
    assert saved(page, heap).count(CODES[0]) == 48
    assert {s["file"].split("/")[-1] for s in scans(page, heap) if s["odd"]} == set(shown[4:6])
    page.keyboard.press("Control+z")
    look_at_grid(page, 50)
    assert saved(page, heap, "odd") == [False] * 52


def test_marks_are_inverted_on_an_upright_tablet(page, make_dataset):
    heap = make_dataset([DESIGNS[0]] * 4)
    page.set_viewport_size({"width": 820, "height": 1180})
    page.goto(f"/datasets/{heap}/grid/")
    look_at_grid(page, 4)
    assert page.locator("#closer").bounding_box()["width"] > 300
    page.get_by_role("button", name="2.jpg").click()
    press(page, "i", "Enter")
    expect(page.locator("#finished")).to_be_visible()
    expect(page.get_by_role("button", name="Confirm")).to_be_hidden()
    assert saved(page, heap) == [None, None, CODES[0], None]
    assert saved(page, heap, "odd") == [True, True, False, True]


def test_only_scans_that_were_on_screen_are_confirmed(page, make_dataset):
    heap = make_dataset([DESIGNS[0]] * 20)
    broken = scans(page, heap)[0]["id"]
    page.route(f"**/scans/{broken}/straightened/*", lambda route: route.abort())
    page.set_viewport_size({"width": 700, "height": 300})
    page.goto(f"/datasets/{heap}/grid/")
    look_at_grid(page, 20)
    in_sight = page.locator(".cell img").evaluate_all(
        "all => all.filter((i) => i.naturalWidth && i.getBoundingClientRect().bottom < innerHeight)"
        ".map((i) => i.alt)"
    )
    page.keyboard.press("Enter")
    confirmed = {f"{number}.jpg" for number, label in enumerate(saved(page, heap)) if label}
    assert confirmed == set(in_sight)
    assert 0 < len(confirmed) < 19


def test_a_filter_is_kept_in_the_url_worked_excluded_restored_and_moved(page, make_dataset):
    heap, other = make_dataset(DESIGNS[:2] * 2), make_dataset(DESIGNS[2:3], "2")
    selected = page.locator("#selected")
    page.goto(f"/datasets/{heap}/scans/")
    page.get_by_label("Suggestion").fill(CODES[1])
    page.keyboard.press("Tab")
    expect(selected).to_have_text("2 scans")
    page.reload()
    expect(page.locator(".tile")).to_have_count(2)
    page.get_by_role("link", name="Work as a queue").click()
    press(page, "1.jpg", "Enter", "3.jpg")
    page.reload()
    press(page, "3.jpg", "Enter")
    assert saved(page, heap) == [None, CODES[1]] * 2

    page.goto(f"/datasets/{heap}/scans/?label={CODES[1]}")
    expect(selected).to_have_text("2 scans")
    page.get_by_role("button", name="Exclude").click()
    expect(selected).to_have_text("0 scans")
    page.get_by_label("State").select_option("excluded")
    page.get_by_role("button", name="Restore").click()
    expect(selected).to_have_text("0 scans")
    page.get_by_label("State").select_option("")
    expect(selected).to_have_text("2 scans")
    page.get_by_label("Move to another dataset").select_option(other)
    expect(page.locator("#move-job")).to_contain_text("moved: 2")
    assert (labels(page, heap), labels(page, other)) == ([None] * 2, [None, CODES[1], CODES[1]])


def test_a_dataset_is_archived_and_deleted(page, heap):
    page.goto(f"/datasets/{heap}/settings/")
    page.get_by_role("button", name="Archive it").click()
    expect(page.get_by_text("This dataset is archived")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("textbox", name="The dataset's name").fill(heap)
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_role("heading", name="Datasets")).to_be_visible()
    assert page.request.get(f"/api/v1/datasets/{heap}/").status == 404
