"""What the pages say while work goes on, and when one comes back to them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import drop
from tests.support import DESIGNS, photo_jpeg, write_files

JOB = re.compile(r"/api/v1/jobs/\d+/$")


def keep_jobs_running(page):
    running = {"state": "running", "step": "Still at it"}
    page.route(JOB, lambda route: route.fulfill(json=route.fetch().json() | running))


def reload_and_let_it_end(page, box):
    expect(page.locator(box)).to_contain_text("Still at it")
    page.reload()
    expect(page.locator(box)).to_contain_text("Still at it")
    page.unroute_all(behavior="ignoreErrors")


@pytest.fixture
def empty(page, api, request):
    """Import and export of a new dataset."""
    name = api("POST", "datasets/", data={"name": request.node.name[5:60]})["name"]
    page.goto(f"/datasets/{name}/files/")
    expect(page.locator("#no-scans")).to_be_visible()
    return name


def test_an_import_is_counted_as_it_goes_and_its_failures_wait_to_be_seen(page, empty, tmp_path):
    photo = photo_jpeg(DESIGNS[0], 1)
    keep_jobs_running(page)
    drop(page, write_files(tmp_path / "heap", {"0.jpg": photo, "cut.jpg": photo[:5000]}))
    expect(page.locator("#count-scans")).to_have_text("1")
    expect(page.locator("#no-scans")).to_be_hidden()
    reload_and_let_it_end(page, "#import-job")
    expect(page.locator("#import-job")).to_contain_text("Done")
    expect(page.locator("#import-job ul")).to_contain_text("heap/cut.jpg: It is damaged")
    page.reload()
    expect(page.locator("#count-suggested")).to_have_text("1")
    expect(page.locator("#import-job")).to_be_hidden()


def test_one_large_file_shows_how_much_of_it_has_gone(page, empty, tmp_path):
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 10**6}
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", slow)
    drop(page, write_files(tmp_path, {"heap.zip": bytes(5 * 10**6)}) / "heap.zip")
    expect(page.locator("#import-job")).to_contain_text(re.compile("Uploading: [1-4] of 5 MB"))


def test_an_upload_that_is_cut_off_says_so(page, empty, tmp_path):
    page.route("**/uploads/*/files/", lambda route: route.abort())
    drop(page, write_files(tmp_path / "heap", {"0.jpg": b"-"}))
    expect(page.locator("#import-job")).to_contain_text("The server cannot be reached.")


@pytest.mark.parametrize(
    ("tab", "button", "box"),
    [
        ("autolabel", "Autolabel", "#job"),
        ("snapshots", "Take it", "#take-job"),
        ("files", "Make an export", "#export-job"),
    ],
)
def test_a_job_is_taken_up_again_by_its_page(page, make_dataset, tab, button, box):
    page.goto(f"/datasets/{make_dataset(DESIGNS[:1], tab)}/{tab}/")
    page.wait_for_load_state("networkidle")
    if tab == "snapshots":
        page.get_by_label("Name").fill("v1")
    keep_jobs_running(page)
    page.get_by_role("button", name=button).click()
    reload_and_let_it_end(page, box)
    expect(page.get_by_role("button", name=button)).to_be_enabled()


def test_an_empty_grid_says_that_suggestions_are_still_to_come(page, empty):
    counts = {"scans": 1500, "suggested": 200, "labelled": 200, "automatic": 0}
    page.route(f"**/api/v1/datasets/{empty}/", lambda route: route.fulfill(json=counts))
    page.goto(f"/datasets/{empty}/grid/")
    expect(page.locator("#unanswered")).to_contain_text("still to come for 1,300")


def test_a_slow_answer_is_shown_under_the_header(page, empty):
    held = []
    page.route("**/findings/?*", lambda route: held.append(route))
    page.goto(f"/datasets/{empty}/findings/")
    expect(page.locator(".top.waiting")).to_be_visible()
    held[0].continue_()
    expect(page.locator(".top.waiting")).to_have_count(0)
