from playwright.sync_api import expect

from tests.browser.actions import saved, serious_faults
from tests.support import CODES, DESIGNS, UNLISTED


def test_a_button_labels_the_heap_and_a_grid_of_its_sample_gives_the_bound(page, make_dataset):
    heap = make_dataset([DESIGNS[0]] * 3 + [UNLISTED])
    page.goto(f"/datasets/{heap}/")
    page.get_by_role("link", name="Autolabel").click()
    expect(page.locator("#automatic")).to_have_text("No scan has an automatic label.")
    page.get_by_role("button", name="Autolabel").click()
    expect(page.locator("#statement")).to_contain_text("3 of the 3 scans in the sample still")
    expect(page.locator("#unknown")).to_contain_text("No method knows 1 scan.")
    assert serious_faults(page) == []

    page.get_by_role("link", name="Check by the screenful").click()
    expect(page.locator(".cell")).to_have_count(3)
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    page.wait_for_timeout(250)
    page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert saved(page, heap) == [CODES[0]] * 3 + [None]
    page.goto(f"/datasets/{heap}/autolabel/")
    expect(page.locator("#statement")).to_have_text(
        "At least 100% of the 3 automatic labels are right, at 95% confidence."
    )
