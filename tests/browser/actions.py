import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def drop(page, *paths):
    """A real drag from the file manager, so folders arrive as they do for users."""
    box = page.locator("#dropzone, #explorer").bounding_box()
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        devtools.send("Input.dispatchDragEvent", event)


def log_in(page, server):
    page.get_by_label("Username").fill(server.user)
    page.get_by_label("Password").fill(server.password)
    page.keyboard.press("Enter")


def look_at(page, name):
    """Waits for this scan, and for as long as a person needs to see it."""
    expect(page.locator("#file")).to_have_text(re.compile(f"^{re.escape(name)}"))
    expect(page.locator("#desk")).to_be_visible()
    page.wait_for_timeout(250)


def press(page, *keys_and_scans):
    """Presses keys, and looks at each *.jpg among them."""
    for each in keys_and_scans:
        look_at(page, each) if each.endswith(".jpg") else page.keyboard.press(each)


def scans(page, dataset):
    found = page.request.get(f"/api/v1/datasets/{dataset}/scans/").json()["results"]
    return sorted(found, key=lambda scan: scan["file"].split("/")[-1].zfill(9))


def labels(page, dataset):
    return [scan["label"] for scan in scans(page, dataset)]


def saved(page, dataset, field="label"):
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    return [scan[field] for scan in scans(page, dataset)]


def serious_faults(page, within=None):
    """What axe finds, in the whole page or under one selector."""
    page.wait_for_load_state("networkidle")
    # Preloading copies imported style sheets into the page, which its policy forbids.
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, within, options).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"]) for each in serious for node in each["nodes"]]
