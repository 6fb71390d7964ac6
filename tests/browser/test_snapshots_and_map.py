"""Snapshots, exports and the map, with the real backbone."""

import json
import re
import zipfile
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import backbone
from tests.browser.actions import drop, scans
from tests.support import CODES, DESIGNS, photo_jpeg, write_files


def assert_accessible(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page).response["violations"]
        assert not [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] != "minor"]


def test_from_label_studio_through_two_snapshots_to_an_export(page, api, tmp_path):
    def take(name):
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name="Take it").click()

    result = [{"from_name": "kind", "type": "choices", "value": {"choices": [CODES[0]]}}]
    tasks = [{"data": {"image": f"{n}.jpg"}, "annotations": [{"result": result}]} for n in range(4)]
    photos = {f"{n}.jpg": photo_jpeg(DESIGNS[0], n + 1) for n in range(4)}
    api("POST", "datasets/", data={"name": "studio"})
    page.goto("/datasets/studio/files/")
    drop(page, write_files(tmp_path / "in", {**photos, "project-1.json": json.dumps(tasks)}))
    expect(page.locator("#count-labelled")).to_have_text("4")

    page.get_by_role("link", name="Snapshots").click()
    expect(page.get_by_text("There are none yet")).to_be_visible()
    take("first")
    expect(page.locator("#snapshots tr")).to_have_count(1)
    api("PUT", f"scans/{scans(page, 'studio')[2]['id']}/label/", data={"label": CODES[1]})
    take("first")
    expect(page.locator("#take-job")).to_contain_text("There is a snapshot 'first' already")
    take("second")
    expect(page.get_by_role("button", name="Relabelled: 1")).to_be_visible()
    expect(page.locator("#changes .tile")).to_contain_text(
        re.compile(f"{CODES[1]}.*was {CODES[0]}")
    )
    assert_accessible(page)
    page.get_by_role("button", name="Classes of second").click()
    expect(page.locator("#class-rows")).to_contain_text(f"{CODES[1]} too few")
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Export first").click()
    expect(page.get_by_role("combobox", name="Snapshot")).to_have_value("first")
    page.get_by_label("Format").select_option("jsonl")
    page.get_by_role("combobox", name="Pictures").select_option("none")
    page.get_by_role("button", name="Make an export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert_accessible(page)
    lines = zipfile.ZipFile(download.value.path()).read("labels.jsonl").splitlines()
    assert [json.loads(line)["label"] for line in lines] == [CODES[0]] * 4


def test_more_like_this_and_the_lasso_by_pointer_and_by_keys(page, server, make_dataset):
    backbone.copy_into(Path(server.home, "files"))
    heap = make_dataset(DESIGNS[:2] * 5)
    found = scans(page, heap)
    page.goto(f"/datasets/{heap}/map/?like={found[0]['id']}")  # which has it drawn first
    tiles = page.locator("#alike-scans .tile")
    expect(tiles).to_have_count(10, timeout=600_000)
    names = [re.search(r"(\d)\.jpg", text)[1] for text in tiles.all_text_contents()]
    assert sorted(names[:5]) == list("02468")
    assert_accessible(page)

    page.goto(f"/datasets/{heap}/map/")
    canvas, picked = page.get_by_role("application"), page.locator("#picked")
    canvas.press("n")
    expect(page.locator("#closer-name")).to_contain_text(f"scan {found[0]['id']}")
    around = ["ArrowUp", "Space", "ArrowRight", "ArrowDown", "ArrowDown", "Space"]
    for key in ["+"] * 8 + around + ["ArrowLeft", "ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    expect(picked).to_have_text("1 scan picked")
    page.keyboard.press("Escape")
    page.keyboard.press("0")

    # All that lies on the first design's side of a line between the two islands.
    points = page.request.get(f"/api/v1/datasets/{heap}/map/").json()
    box = canvas.bounding_box()
    middle = complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    places = [complex(x, y) for x, y in zip(points["x"], points["y"], strict=True)]
    towards = sum(places[::2]) - sum(places[1::2])
    first, *corners = (middle + 700 * towards / abs(towards) * t for t in (0, 1j, 1, -1j))
    page.mouse.move(first.real, first.imag)
    page.mouse.down()
    for corner in corners:
        page.mouse.move(corner.real, corner.imag)
    page.mouse.up()
    expect(picked).to_have_text("5 scans picked")
    page.keyboard.press("g")
    expect(page.locator(".cell")).to_have_count(5)
    expect(page.locator("#design-name")).to_contain_text(CODES[0])
