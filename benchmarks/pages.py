"""Time the product's pages in Chromium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

# From the key press to the frame that shows the next scan, whose pictures are decoded by then.
KEY_TO_PICTURE = """() => new Promise((resolve) => {
    const labeler = document.getElementById("work"), start = performance.now();
    const painted = () => resolve(performance.now() - start);
    const shown = () => requestAnimationFrame(() => setTimeout(painted));
    new MutationObserver(shown).observe(labeler, { attributeFilter: ["data-scan"] });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
})"""
# A quick annotator's look at a scan.
PAUSE_MILLISECONDS = 400


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def logged_in(browser: Browser, server: dict[str, Any]) -> Page:
    """`server` is what `start` prints the first time."""
    page = browser.new_page(base_url=server["address"])
    page.goto("/")
    page.get_by_label("Username").fill(server["user"])
    page.get_by_label("Password").fill(server["password"])
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(server["address"])
    return page


def key_to_next_scan(page: Page, dataset: str, times: int) -> list[float]:
    page.goto(f"/datasets/{dataset}/label/")
    page.wait_for_selector(".option")
    milliseconds = []
    for _ in range(times):
        page.wait_for_timeout(PAUSE_MILLISECONDS)
        milliseconds.append(page.evaluate(KEY_TO_PICTURE))
    return milliseconds
