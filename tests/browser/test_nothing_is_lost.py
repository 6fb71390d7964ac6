from playwright.sync_api import expect

from tests.browser.actions import labels, log_in, look_at, press, saved, scans
from tests.support import CODES

DOUBLE_PRESS = """async () => {
    const key = { key: "Enter", bubbles: true };
    const enter = () => document.body.dispatchEvent(new KeyboardEvent("keydown", key));
    const watched = { attributeFilter: ["data-scan"] };
    const next = new Promise((shown) => new MutationObserver(shown).observe(work, watched));
    enter();
    enter();
    await next;
    enter();
}"""


def test_a_held_key_or_a_double_press_labels_one_scan(page, heap):
    page.keyboard.down("Enter")
    look_at(page, "1.jpg")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert saved(page, heap) == [CODES[0], None, None]
    page.evaluate(DOUBLE_PRESS)
    look_at(page, "2.jpg")
    assert saved(page, heap, "version") == [1, 1, 0]


def test_a_slow_double_click_labels_one_scan(page, heap):
    page.locator(".option").first.dblclick(delay=300)
    assert saved(page, heap) == [CODES[0], None, None]


def test_labels_made_while_the_server_is_down_survive_a_reload(page, heap):
    page.route("**/steps/*/", lambda route: route.fulfill(status=502))
    press(page, "Enter", "1.jpg", "ArrowLeft", "0.jpg", "0", "1.jpg")
    expect(page.locator("#saved")).to_contain_text("2 not saved yet")
    page.reload()
    look_at(page, "1.jpg")
    assert labels(page, heap) == [None] * 3
    page.unroute("**/steps/*/")
    assert saved(page, heap) == ["noprado", None, None]


def test_labelling_goes_on_offline(page, heap):
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    press(page, "Enter", "1.jpg", "Enter", "2.jpg")
    expect(page.locator("#saved")).to_contain_text("2 not saved yet")
    page.context.set_offline(False)
    assert saved(page, heap) == [*CODES[:2], None]


def test_a_label_whose_answer_was_lost_is_stored_once(page, heap):
    page.route("**/steps/*/", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Enter", "1.jpg")
    assert saved(page, heap, "version") == [1, 0, 0]


def test_a_label_outlasts_an_expired_login(page, heap, server):
    page.context.clear_cookies(name="sessionid")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Log in again").click()
    log_in(page, server)
    look_at(page, "1.jpg")
    assert saved(page, heap) == [CODES[0], None, None]


def test_a_label_on_stale_data_is_shown_as_a_conflict(page, heap, api):
    api("PUT", f"scans/{scans(page, heap)[0]['id']}/label/", data={"label": CODES[3]})
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"labelled '{CODES[3]}' after you loaded it")
    assert labels(page, heap)[0] == CODES[3]
