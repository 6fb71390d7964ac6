"""From folders of pictures to a trained CNN and an export, all in the browser."""

import json
import re
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.actions import drop, labels, look_at
from tests.support import CODES, DESIGNS, UNLISTED, photo_jpeg, write_files, zipped

pytestmark = pytest.mark.slow
LOAD_WITH_KERAS = """
import json, sys, keras
found = {}
for split in ("train", "validation", "test"):
    data = keras.utils.image_dataset_from_directory(f"{sys.argv[1]}/{split}", verbose=False)
    found[split] = [data.class_names, sum(len(pictures) for pictures, _ in data)]
print(json.dumps(found))
"""
LONG = 300_000


def test_from_photos_to_an_export(page, catalog_folder, tmp_path):
    page.get_by_role("link", name="Catalog", exact=True).click()
    page.get_by_role("link", name="Add designs").click()
    page.wait_for_load_state()
    drop(page, catalog_folder)
    expect(page.locator("#import-job")).to_contain_text(f"added: {len(DESIGNS)}")
    page.get_by_role("link", name="Explorer").click()
    expect(page.locator("#explorer")).to_contain_text(DESIGNS[0].title)

    page.get_by_role("link", name="Datasets").click()
    page.get_by_label("Name of a new dataset").fill("Büro 7")
    page.get_by_role("button", name="Create").click()
    shown = [DESIGNS[0], DESIGNS[1], DESIGNS[1], UNLISTED, *DESIGNS[:2] * 4, DESIGNS[2], DESIGNS[0]]
    names = [f"{number:02}.jpg" for number in range(len(shown))]
    photos = [(name, photo_jpeg(shown[n], n + 1)) for n, name in enumerate(names)]
    write_files(tmp_path / "a" / "deep", {**dict(photos[:8]), "<b>cut.jpg": photos[0][1][:5000]})
    write_files(tmp_path, {"b.zip": zipped(dict(photos[8:-1])), f"c/{names[-1]}": photos[-1][1]})
    expect(page.get_by_text("no scans yet")).to_be_visible()
    drop(page, tmp_path / "a", tmp_path / "b.zip")
    expect(page.locator("#import-job ul")).to_contain_text("a/deep/<b>cut.jpg: It is damaged")
    expect(page.locator("#count-scans")).to_have_text("13")
    page.get_by_label("Choose files").set_input_files(tmp_path / "c" / names[-1])
    expect(page.locator("#count-suggested")).to_have_text("14")

    page.get_by_role("link", name="Start labelling").click()
    look_at(page, names[0])
    loads = []
    page.on("load", lambda _: loads.append(page.url))
    expect(page.locator(".option").first).to_contain_text(CODES[0])
    for picture in ("The scan, straightened", "The scan as taken", "The reference"):
        assert page.get_by_alt_text(picture).evaluate("image => image.naturalWidth") >= 600
    page.keyboard.press("Enter")
    look_at(page, names[1])
    page.keyboard.press("1")
    look_at(page, names[2])
    page.keyboard.type(CODES[1].lower())
    page.keyboard.press("Enter")
    look_at(page, names[3])
    expect(page.locator("#verdict")).to_contain_text("fits too weakly to be named")
    page.keyboard.press("0")
    for name in names[4:-1]:
        look_at(page, name)
        page.keyboard.press("Enter")
    look_at(page, names[-1])
    expect(page.locator("#saved")).to_have_text("✓ Saved")
    assert not loads
    expected = ["noprado" if design is UNLISTED else design.code for design in shown[:-1]]
    assert labels(page, "Büro 7") == [*expected, None]

    for button, logged in [
        ("Extract features", "14 scans are cached"),
        ("Retrain", "is now active"),
    ]:
        page.get_by_role("link", name="Admin", exact=True).click()
        page.locator("#content-main").get_by_role("link", name="Datasets", exact=True).click()
        page.get_by_role("link", name="Büro 7").first.click()
        page.get_by_role("button", name=button).click()
        expect(page.locator("#job progress")).to_be_visible()
        expect(page.locator("#job pre")).to_contain_text(logged, timeout=LONG)
        expect(page.locator("#job").get_by_role("status")).to_have_text("Done", timeout=LONG)

    page.goto("/datasets/Büro 7/label/")
    look_at(page, names[-1])
    best = page.locator(".option").first
    expect(best).to_contain_text(CODES[0])
    expect(best).to_contain_text(re.compile(r"Matcher >?[5-9]\d%.*CNN >?[5-9]\d%"))

    page.get_by_role("link", name="Büro 7").click()
    page.get_by_role("link", name="Import and export").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Make an export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    out = tmp_path / "export"
    zipfile.ZipFile(download.value.path()).extractall(out)
    loaded = subprocess.check_output([sys.executable, "-c", LOAD_WITH_KERAS, out])
    classes = sorted(CODES[:2])
    assert json.loads(loaded) == {
        "train": [classes, 7],
        "validation": [classes, 2],
        "test": [classes, 2],
    }
    assert [path.name for path in (out / "too_few").iterdir()] == [CODES[2]]
    assert len((out / "manifest.csv").read_text().splitlines()) == 13
