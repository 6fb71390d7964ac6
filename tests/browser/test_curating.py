"""Piles, automatic labels, sharing a scan, and the explorer's parts in the admin."""

from playwright.sync_api import expect

from tests.browser.actions import drop, look_at, press, saved, serious_faults
from tests.support import CODES, DESIGNS, photo_jpeg, write_files

AUTOMATE_AND_PILE = """
from labeler import automatic, groups, labels, models
dataset = models.Dataset.objects.get(name={name!r})
ids = list(dataset.scans.values_list("pk", flat=True))
automatic.label_automatically(dataset, dict.fromkeys(ids, labels.Decision.parse({code!r})))
print(groups.make_pile(dataset, "A <b>sample", sorted(ids)[:3]).pk)
"""


def test_a_pile_of_labelled_scans_is_worked_once_as_a_grid_and_a_queue(page, server, heap):
    press(page, "Enter", "1.jpg")
    saved(page, heap)
    script = AUTOMATE_AND_PILE.format(name=heap, code=CODES[0])
    pile = int(server.manage("shell", "-v0", "-c", script))

    page.goto(f"/datasets/{heap}/")
    expect(page.locator("#count-automatic")).to_have_text("2")
    assert not serious_faults(page)
    page.goto(f"/datasets/{heap}/scans/?pile={pile}")
    expect(page.locator("#pile")).to_contain_text("A <b>sample")
    expect(page.get_by_text(f"{CODES[0]} (automatic)")).to_have_count(2)
    assert not serious_faults(page)

    page.get_by_role("link", name="Work as a grid").click()
    expect(page.locator(".cell")).to_have_count(3)
    expect(page.locator("#pile")).to_have_text("A <b>sample")
    for doubted in CODES[1:3]:
        page.locator(".cell", has_text=f"{doubted}?").click()
    assert not serious_faults(page)
    page.keyboard.press("Enter")
    expect(page.locator("#left")).to_have_text("2 of this pile still to do.")

    page.get_by_role("link", name="labelled one by one").click()
    look_at(page, "1.jpg")
    expect(page.locator("#marks")).to_contain_text(f"Automatic label {CODES[0]}")
    page.emulate_media(color_scheme="dark")
    assert not serious_faults(page)
    press(page, "1", "2.jpg")
    saved(page, heap)
    page.reload()
    press(page, "2.jpg", "1")
    expect(page.locator("#left")).to_have_text("This pile is done.")
    assert (saved(page, heap), saved(page, heap, "automatic")) == (CODES[:3], [False] * 3)


def test_a_scan_is_shared_after_a_warning_and_taken_back_in_the_admin(page, heap, tmp_path):
    press(page, "Enter", "1.jpg", "ArrowLeft", "0.jpg")
    page.get_by_role("button", name="Use as a reference").click()
    page.get_by_role("button", name="Share with every dataset").click()
    expect(page.get_by_text("The holder's picture becomes visible to all users")).to_be_visible()
    assert not serious_faults(page)
    page.get_by_role("button", name="Share it with everyone").click()
    expect(page.locator("#marks")).to_contain_text("a reference that all users see")

    page.goto("/admin/prado/design/")
    page.get_by_role("link", name="search by photo").click()
    expect(page.locator(".tile")).to_have_count(len(CODES))
    drop(page, write_files(tmp_path, {"who.jpg": photo_jpeg(DESIGNS[0], 7)}) / "who.jpg")
    expect(page.get_by_role("status")).to_contain_text(f"who.jpg shows {CODES[0]}")
    assert not serious_faults(page, "#embedded")
    page.locator(".tile").first.click()
    expect(page.get_by_role("heading", name="Change design")).to_be_visible()
    expect(page.locator("#usage")).to_contain_text(f"{heap}1 scan")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert not serious_faults(page, "#embedded")
    page.get_by_role("button", name="Stop sharing").click()
    expect(page.get_by_text("a shared scan")).to_have_count(0)
    page.get_by_role("button", name="Set aside").first.click()
    page.get_by_role("button", name="Use as a reference").click()
    expect(page.locator("#unsorted")).to_be_hidden()
