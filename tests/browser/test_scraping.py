"""From the admin, against a made-up site on a loopback port."""

import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.prado_site import PradoSite


@pytest.fixture(scope="module")
def site():
    with PradoSite(designs=5) as site:
        yield site


@pytest.fixture(scope="module")
def server_settings(site):
    return {"IDCURATE_PRADO_URL": site.url}


def start_scrape(page):
    page.goto("/admin/prado/design/")
    page.get_by_role("link", name="Scrape PRADO").click()
    expect(page.get_by_text("official, non-commercial use")).to_be_visible()
    page.get_by_label("Issuers").fill("qma")
    page.get_by_label("I accept these terms").check()
    page.get_by_role("button", name="Start").click()


def test_a_scrape_fills_a_designs_page_and_a_challenge_stops_the_next(page, site):
    start_scrape(page)
    expect(page.locator("#job")).to_contain_text("added: 2", timeout=120_000)
    site.challenge_after = 0
    start_scrape(page)
    expect(page.get_by_role("alert")).to_contain_text("refuses automated access")

    page.goto("/catalog/")
    documents = site.countries[0].documents
    features = {d.code: sum(len(f.numbers) for s in d.sides for f in s.features) for d in documents}
    richest = max(features, key=features.get)
    page.locator(".tile", has_text=richest).click()
    expect(page.locator("#details")).to_contain_text("Format width")
    expect(page.locator("#features img")).to_have_count(features[richest])
    expect(page.locator("#features img").first).to_be_visible()

    page.goto("/catalog/add/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download an archive").click()
    assert "idcurate-catalog.json" in zipfile.ZipFile(download.value.path()).namelist()
