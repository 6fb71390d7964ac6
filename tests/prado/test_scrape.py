import os
import signal
import subprocess
import threading

import pytest

from benchmarks.prado_site import NOT_FOUND, Answer, PradoSite, html
from benchmarks.prado_site_designs import Feature
from benchmarks.prado_site_pages import listing, page
from benchmarks.prado_site_truth import entries_in, true_entries
from benchmarks.product import MANAGE, Product
from idcurate.core import jobs, locks
from idcurate.core.models import Job
from prado.models import Design, Reference
from prado.scraping import crawl
from tests.prado.support import counts, paths, reasons, scrape, whole_catalog
from tests.support import command, run_jobs

pytestmark = pytest.mark.usefixtures("index_updates")


def test_it_shows_the_terms_and_asks_nothing_until_they_are_accepted(store, site):
    message = command("scrape_prado", "--base-url", site.url, status=2)
    assert "official, non-commercial use" in message
    assert not site.requests


def test_it_stores_every_era_as_the_site_has_it(store):
    with PradoSite(designs=24, per_issuer=6) as site:
        site.fault_every, site.page_length = 13, 4
        assert scrape(site) == counts(added=24)
        assert whole_catalog() == true_entries(site)
        assert paths(site, "?page=2")
    assert Job.objects.filter(kind="refresh").exists()


def test_only_one_runs_at_a_time(store, site):
    with locks.exclusively("scrape"):
        assert "Another scrape" in scrape(site, status=2)
    assert not site.requests


def test_it_keeps_to_the_issuers_named(store, site):
    assert "no issuer QZZ" in scrape(site, "--issuer", "QZZ", status=2)
    assert scrape(site, "--issuer", "qmb") == counts(added=2)
    assert set(Design.objects.values_list("issuer", flat=True)) == {"QMB"}


def test_a_later_run_fetches_and_reports_only_what_changed(store, site):
    newcomer = site.countries[0].documents.pop()
    scrape(site)
    site.countries[0].documents.append(newcomer)
    gone, changed = site.countries[1].documents.pop(), site.countries[2].documents[0]
    changed.sides[0].features = [Feature("Numbering", "OBLIQUE", "", [999_999])]

    assert scrape(site) == counts(added=1, changed=1, unchanged=5, withdrawn=1)
    pictures = [path for path in paths(site, "/images/") if newcomer.code not in path]
    assert pictures == [f"/prado/images/{changed.code}/999999.jpg"]
    assert sum(r.status == 304 and "/en/QM" in r.path for r in site.requests) == 5
    stored = whole_catalog()
    withdrawn = stored.pop(gone.code)
    assert (withdrawn["withdrawn"], len(withdrawn["references"])) == (True, 2)
    assert stored == true_entries(site)

    site.countries[1].documents.append(gone)
    assert scrape(site) == counts(changed=1, unchanged=7)
    assert not Design.objects.filter(withdrawn=True).exists()


def test_pages_generated_again_are_unchanged_even_without_etags(store, site):
    site.sends_etags = False
    scrape(site)
    assert scrape(site) == counts(unchanged=8)
    site.generated = "02.03.2026 11:00:00 CET"
    assert scrape(site) == counts(unchanged=8)
    assert not paths(site, "/images/")


def test_a_deleted_design_is_fetched_again_and_a_retired_one_stays_so(store, site):
    scrape(site)
    first, second = site.documents[:2]
    Design.objects.get(code=first.code).delete()
    Design.objects.filter(code=second.code).update(retired=True)
    second.title = "RENAMED"
    assert scrape(site) == counts(added=1, changed=1, unchanged=6)
    assert Design.objects.get(title="RENAMED").retired


def test_only_a_list_that_is_understood_withdraws(store, site):
    scrape(site, "--issuer", "QMC")
    country = site.countries[2]
    Design.objects.create(code="QMC-XO-99001")
    kept, missing = country.documents
    short = listing(country, [kept], "../../../")
    for answer in [
        NOT_FOUND,
        html(NOT_FOUND.body.decode()),
        html(page("Documents", "<div id='app'></div>")),
        html(listing(country, [], "../../../")),
        html(short),
        html(short[: short.index("</article>")]),
        html(short.replace("</article>", f"<button>{missing.code}</button></article>")),
    ]:
        site.overrides["QMC/all/docs-all.html"] = answer
        result = scrape(site, "--issuer", "QMC", status=1)
        assert (result["withdrawn"], len(result["failed"])) == (0, 1)

    site.overrides.clear()
    country.documents.clear()
    assert scrape(site, "--issuer", "QMC") == counts(withdrawn=2)
    assert Design.objects.get(withdrawn=False).code == "QMC-XO-99001"


def test_an_unreadable_issuer_list_stops_the_run(store, site):
    site.overrides["country.html"] = html(page("Issuers", "<p>Moved</p>"))
    assert "Cannot read the issuers" in scrape(site, status=3)
    site.overrides.clear()
    assert scrape(site) == counts(added=8)


def test_thumbnails_stand_in_until_the_document_page_can_be_read(store, site):
    document = site.documents[0]
    site.overrides[f"{document.code}/index.html"] = html(page("PRADO", "<p>Redesigned</p>"))
    assert "known markup" in reasons(scrape(site, status=1))[0]
    design = Design.objects.get(code=document.code)
    assert (design.title, design.first_issued) == (document.title, document.first_issued)
    assert [each.is_thumbnail for each in design.references.all()] == [True, True]

    site.overrides.clear()
    assert scrape(site) == counts(changed=1, unchanged=7)
    assert whole_catalog() == true_entries(site)


def test_a_picture_that_failed_is_the_only_one_fetched_next_time(store, site):
    lost, small = site.documents[0], site.documents[-1]
    ends = [f"{each.code}/{each.sides[1].number}.jpg" for each in (lost, small)]
    site.overrides = {ends[0]: Answer(status=410), ends[1]: NOT_FOUND}
    assert reasons(scrape(site, status=1)) == ["The site answered with status 410."]
    assert Reference.objects.get(is_thumbnail=True).design.code == small.code

    site.overrides.clear()
    assert scrape(site) == counts(changed=2, unchanged=6)
    assert paths(site, "/images/") == [f"/prado/images/{end}" for end in ends]
    assert whole_catalog() == true_entries(site)


def test_a_challenge_stops_the_run_and_the_next_one_goes_on(store, site, index_updates):
    site.challenge_after = 25
    message = scrape(site, status=3)
    assert "refuses automated access" in message
    assert "import_catalog" in message
    assert (len(site.requests), len(index_updates)) == (26, 1)
    stored = whole_catalog()
    assert 0 < len(stored) < 8
    assert stored.items() <= true_entries(site).items()

    site.challenge_after = None
    assert scrape(site) == counts(added=8 - len(stored), unchanged=len(stored))
    assert not [path for code in stored for path in paths(site, code)]
    assert whole_catalog() == true_entries(site)


def test_it_resumes_after_a_kill(site, tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def stall(answer):
        reached.set()
        killed.wait(60)
        return answer

    victim = site.documents[4]
    site.faults[f"{victim.sides[1].number}.jpg"].append(stall)
    arguments = ["scrape_prado", "--accept-terms", "--base-url", site.url, "--delay", "0"]
    environment = {**os.environ, "IDCURATE_HOME": str(tmp_path / "home")}
    with subprocess.Popen([*MANAGE, *arguments], env=environment) as process:
        was_reached = reached.wait(60)
        process.kill()
    killed.set()
    assert (was_reached, process.returncode) == (True, -signal.SIGKILL)
    before = set(paths(site))
    site.requests.clear()

    product = Product(tmp_path / "home")
    assert product.run(*arguments).lines == [counts(added=4, unchanged=4)]
    assert {path for path in before & set(paths(site)) if victim.code not in path} == {
        "/robots.txt"
    }
    product.run("export_catalog", tmp_path / "catalog.zip")
    assert entries_in(tmp_path / "catalog.zip") == true_entries(site)


def test_the_job_names_what_is_new_changed_withdrawn_and_failed(store, site, settings, monkeypatch):
    settings.PRADO_URL = site.url
    monkeypatch.setattr(crawl, "DEFAULT_DELAY", 0)
    scrape(site, "--issuer", "QMA")
    changed, gone, new = site.documents[0], site.countries[0].documents.pop(), site.documents[-1]
    changed.title = "RENAMED"
    site.overrides[f"{new.code}/index.html"] = NOT_FOUND
    job = jobs.start("scrape_prado", "Scrape", issuers=["QMA", "QMD"])
    run_jobs()
    job.refresh_from_db()
    assert job.result == counts(added=2, changed=1, withdrawn=1, failed=1)
    for line in [f"Changed: {changed.code}", f"Withdrawn: {gone.code}", f"New: {new.code}"]:
        assert line in job.log
    assert f"Failed: {site.url}en/{new.code}/index.html" in job.log
