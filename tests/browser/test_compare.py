from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import DESIGNS, photo_jpeg, write_files


def serious_faults(page):
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found += Axe().run(page).response["violations"]
    return [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]


def test_a_study_from_the_form_to_a_file_that_stands_alone(page, server, token, tmp_path):
    photos = {f"{d.code}/{n}.jpg": photo_jpeg(d, n) for d in DESIGNS[:2] for n in (1, 2)}
    server.run(
        "import_scans", "heap", write_files(tmp_path / "in", photos), "--labels-from-folders"
    )
    page.goto("/datasets/heap/")
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("None yet.")).to_be_visible()
    expect(page.get_by_label("fisher-64", exact=True)).to_be_checked()
    assert not serious_faults(page)

    page.evaluate(
        "document.querySelectorAll('[name=methods]').forEach((box) => box.checked = false)"
    )
    page.get_by_role("button", name="Start the study").click()
    expect(page.get_by_role("alert").first).to_have_text("Tick at least one method.")
    for name in ("matcher", "svm"):
        page.get_by_label(name, exact=True).check()
    page.get_by_label("Folds", exact=True).fill("2")
    page.get_by_label("Also train on").fill("1")
    page.get_by_role("button", name="Start the study").click()
    page.wait_for_url("**/compare/*/", timeout=300_000)

    expect(page.get_by_role("heading", name="2 folds of 4 scans")).to_be_visible()
    expect(page.get_by_role("img", name="Accuracy against time")).to_contain_text("svm")
    expect(page.get_by_role("img", name="Accuracy against training size")).to_be_visible()
    page.get_by_text("Confusion matrix of matcher").click()
    expect(page.locator("details[open] td.right")).to_have_text(["2", "2"])
    assert not serious_faults(page)

    with page.expect_download() as download:
        page.get_by_role("link", name="All as one HTML file").click()
    download.value.save_as(tmp_path / "study.html")
    for address in (page.url, (tmp_path / "study.html").as_uri()):
        page.goto(address)
        results = page.get_by_role("group", name="Results")
        for order in (["matcher", "svm"], ["svm", "matcher"]):
            results.get_by_role("button", name="Method").click()
            expect(results.locator("tbody th")).to_have_text(order)
