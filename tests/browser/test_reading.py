from playwright.sync_api import expect

from tests.browser.actions import scans, serious_faults
from tests.support import DESIGNS


def test_a_field_is_drawn_read_and_corrected_by_keyboard(page, make_dataset, api):
    heap = make_dataset(DESIGNS[:1] * 2)
    ids = [scan["id"] for scan in scans(page, heap)]
    for scan in ids:
        api("PUT", f"scans/{scan}/label/", data={"label": DESIGNS[0].code})
    page.goto(f"/datasets/{heap}/text/")
    [reference] = [
        each["id"]
        for each in api("GET", f"datasets/{heap}/reading/")["references"]
        if each["side"] == DESIGNS[0].sides[0]
    ]
    page.get_by_label("Design").select_option(str(reference))
    expect(page.locator("#editor:not([inert]) #boxes .personal").first).to_be_visible()
    page.locator("#picture").evaluate("(picture) => picture.decode()")
    page.locator("#sheet").scroll_into_view_if_needed()
    sheet = page.locator("#sheet").bounding_box()
    for (x, y), press in [((0.35, 0.3), page.mouse.down), ((0.8, 0.38), page.mouse.up)]:
        page.mouse.move(sheet["x"] + x * sheet["width"], sheet["y"] + y * sheet["height"], steps=2)
        press()
    page.keyboard.type("<b>name\n")
    expect(page.locator("#texts")).to_contain_text("2 fields are read, and 0")
    assert serious_faults(page) == []

    page.get_by_role("link", name="Check the text").click()
    for scan, text in zip(ids, ["First", "Second"], strict=True):
        expect(page.locator(f"#reading[open] img[src*='/scans/{scan}/']")).to_be_visible()
        page.get_by_label("<b>name").fill(text)
        page.wait_for_timeout(250)
        page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    assert [api("GET", f"scans/{scan}/text/")["texts"][0]["text"] for scan in ids] == [
        "First",
        "Second",
    ]
