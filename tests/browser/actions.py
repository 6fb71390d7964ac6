from playwright.sync_api import expect


def drop(page, *paths):
    """A real drag from the file manager, so folders arrive as they do for users."""
    box = page.locator("#dropzone, #explorer").bounding_box()
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        devtools.send("Input.dispatchDragEvent", event)


def look_at(page, name):
    """Waits for this scan, and for as long as a person needs to see it."""
    expect(page.locator("#file")).to_have_text(name)
    expect(page.locator("#desk")).to_be_visible()
    page.wait_for_timeout(250)


def labels(page, dataset):
    scans = page.request.get(f"/api/v1/datasets/{dataset}/scans/").json()["results"]
    return [scan["label"] for scan in scans]
