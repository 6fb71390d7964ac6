"""One by one."""

from playwright.sync_api import expect

from tests.browser.actions import labels, look_at, press, saved, scans
from tests.support import CODES, DESIGNS


def test_back_corrects_and_skip_comes_round_again(page, heap):
    second_best = page.locator(".option .names strong").nth(1).inner_text()
    press(page, "Enter", "1.jpg", "ArrowLeft", "0.jpg", "2", "1.jpg", "ArrowRight", "2.jpg", "-")
    assert saved(page, heap) == [second_best, None, "nodocument"]
    expect(page.locator("#left")).to_contain_text("1 still without a label")
    page.get_by_role("button", name="Look again").click()
    look_at(page, "1.jpg")


def test_undo_takes_labels_back_in_turn(page, heap):
    press(page, "Enter", "1.jpg", "0", "2.jpg", "Control+z", "1.jpg", "Control+z", "0.jpg")
    assert saved(page, heap) == [None] * 3
    press(page, "6", "Enter", "1.jpg", "=", "2.jpg")
    assert saved(page, heap) == [CODES[0], CODES[1][:5], None]
    assert {scans(page, heap)[0]["side"], DESIGNS[0].sides[0]} == {"recto", "verso"}


def test_a_search_that_finds_nothing_labels_nothing(page, heap):
    page.keyboard.type("no such design")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No design matches.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".option").first).to_contain_text(CODES[0])
    assert labels(page, heap) == [None] * 3


def test_enter_does_not_outlast_the_search_that_it_was_pressed_in(page, heap):
    unanswered = []
    page.route("**/designs/?*", lambda request: unanswered.append(request))
    press(page, "x", "Enter", "Escape")
    page.wait_for_timeout(300)
    with page.expect_response("**/designs/?*"):
        unanswered[0].continue_()
    look_at(page, "0.jpg")
    assert labels(page, heap) == [None] * 3


def test_a_code_that_starts_with_a_digit_can_be_typed(page, heap, api):
    api("POST", "designs/", data={"code": "01_badge"})
    page.reload()
    look_at(page, "0.jpg")
    page.keyboard.type("01_b")
    press(page, "Enter", "1.jpg", "0", "2.jpg")
    assert saved(page, heap) == ["01_badge", "noprado", None]
    api("PATCH", "designs/01_badge/", data={"retired": True})


def test_flags_note_tags_and_hints_are_set_by_keyboard(page, heap, api):
    api("POST", f"datasets/{heap}/tags/", data={"name": "<b>screen", "keeps_out": True})
    press(page, "8", "7", "#")
    expect(page.get_by_label("<b>screen")).to_be_focused()
    press(page, "Space", "Tab", "q", "m", "a", "Tab", *"2019", "Enter", ";")
    expect(page.get_by_label("Note")).to_be_focused()
    page.keyboard.type("torn 1 corner\n")
    expect(page.locator("#marks")).to_contain_text("kept for testinghas a note<b>screen")
    press(page, "Enter", "1.jpg")
    assert saved(page, heap)[0] == CODES[0]
    wanted = {"for_testing": True, "unframed": True, "note": "torn 1 corner", "tags": ["<b>screen"]}
    assert scans(page, heap)[0].items() >= {**wanted, "issuer": "QMA", "year": 2019}.items()


def test_a_key_pressed_as_a_dialog_closes_is_not_lost(page, heap):
    press(page, ";")
    expect(page.get_by_label("Note")).to_be_focused()
    page.get_by_label("Note").evaluate(
        "(note) => (note.form.requestSubmit(), "
        "note.dispatchEvent(new KeyboardEvent('keydown', {key: '8', bubbles: true})))"
    )
    assert saved(page, heap, "for_testing") == [True, False, False]


def test_zoom_flick_rotate_and_the_list_of_keys(page, heap):
    picture = page.get_by_alt_text("The scan, straightened")
    width = picture.bounding_box()["width"]
    press(page, ".", "Space")
    assert picture.bounding_box()["width"] == 2 * width
    assert page.locator("#flicked img").bounding_box() == picture.bounding_box()
    before = scans(page, heap)[0]["quad"]
    press(page, "Space", "]")
    assert saved(page, heap, "quad")[0] == [before[3], *before[:3]]
    assert picture.evaluate("async (i) => (await i.decode(), i.naturalWidth < i.naturalHeight)")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Keep for testing")


def test_a_corner_can_be_dragged(page, heap):
    before = scans(page, heap)[0]["quad"]
    handle = page.locator("#photo circle").first
    handle.hover()
    page.mouse.down()
    page.mouse.move(handle.bounding_box()["x"] - 15, handle.bounding_box()["y"] - 15, steps=3)
    page.mouse.up()
    (x, y), *others = saved(page, heap, "quad")[0]
    assert (x < before[0][0] - 30, y < before[0][1] - 30, others) == (True, True, before[1:])


def test_paired_scans_are_shown_together_and_suggest_each_other(page, heap):
    page.keyboard.type(CODES[3])
    press(page, "Enter", "1.jpg", "9")
    expect(page.get_by_alt_text("Another scan of this document")).to_be_visible()
    expect(page.locator("#verdict")).to_contain_text(f"labelled {CODES[3]}")
    expect(page.locator("#options")).to_contain_text(CODES[3])
    page.get_by_role("button", name="Split").click()
    expect(page.locator("#partners")).to_be_hidden()


def test_the_order_can_be_chosen(page, heap):
    least_sure = min(scans(page, heap), key=lambda scan: (scan["probability"], scan["id"]))
    with page.expect_navigation():
        page.get_by_label("Order").select_option("unsure")
    expect(page.locator("#work")).to_have_attribute("data-scan", str(least_sure["id"]))
