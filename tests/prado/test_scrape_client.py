import gzip
from types import SimpleNamespace

import pytest

from benchmarks.prado_site import CHALLENGE, NOT_FOUND, PASSING_FAULTS, Answer, PradoSite, html
from idcurate.core.errors import BadFileError, StoppedError
from idcurate.core.jobs import CancelledError
from prado.scraping import client as client_module
from prado.scraping.client import ATTEMPTS, MAX_BYTES, MAX_FAILURES_IN_A_ROW, Client
from tests.prado.support import counts, paths, reasons, scrape
from tests.support import command

pytestmark = pytest.mark.usefixtures("index_updates")

PICTURE = "images/QMA-AO-01001/123456.jpg"


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only while the client sleeps."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(client_module, "time", clock)
    return clock


@pytest.fixture
def client(site, clock):
    made = Client(site.url, 1, on_wait=lambda: None)
    yield made
    made.close()


def redirect(to):
    return Answer(status=302, headers={"Location": to})


def busy(retry_after):
    return lambda answer: Answer(status=429, headers={"Retry-After": retry_after})


def test_it_names_itself_and_waits_between_requests(site, client, clock):
    for _ in range(3):
        client.get(site.url + PICTURE)
    assert clock.now == 2
    assert {request.agent.split()[0] for request in site.requests} == {"idcurate"}


@pytest.mark.parametrize("rule", ["Crawl-delay: 7", "Request-rate: 2/14s"])
def test_robots_txt_can_slow_it_down(site, client, clock, rule):
    site.robots = f"User-agent: idcurate\n{rule}\n"
    client.read_robots()
    client.get(site.url + PICTURE)
    assert clock.now == 7


def test_it_fetches_nothing_that_robots_txt_forbids(store, site):
    site.robots = "User-agent: *\nDisallow: /prado/images/\n"
    result = scrape(site, "--issuer", "QMA", status=1)
    assert set(reasons(result)) == {"The site's robots.txt does not allow fetching it."}
    assert not paths(site, "/images/")
    site.robots = "User-agent: idcurate\nDisallow: /\n"
    assert "robots.txt does not allow" in scrape(site, status=3)
    assert paths(site) == ["/robots.txt"]


@pytest.mark.parametrize("status", [401, 403, 500])
def test_a_robots_txt_that_is_refused_allows_nothing(store, site, clock, status):
    site.overrides["robots.txt"] = Answer(status=status)
    assert "nothing counts as allowed" in scrape(site, status=3)
    assert set(paths(site)) == {"/robots.txt"}


def test_a_missing_robots_txt_allows_everything(store, site):
    site.overrides["robots.txt"] = NOT_FOUND
    assert scrape(site, "--issuer", "QMA") == counts(added=2)


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_costs_nothing(store, site, clock, fault):
    document = site.documents[0]
    for end in ["all/index.html", f"{document.code}/index.html", f"{document.sides[0].number}.jpg"]:
        site.faults[end] = [PASSING_FAULTS[fault]] * 2
    assert scrape(site, "--issuer", "QMA") == counts(added=2)


def test_it_backs_off_and_gives_up(site, client, clock):
    site.overrides[PICTURE] = Answer(status=503)
    with pytest.raises(BadFileError, match="status 503"):
        client.get(site.url + PICTURE)
    assert (len(site.requests), clock.now) == (ATTEMPTS, 2 + 4 + 8 + 16)


def test_it_stops_when_everything_is_refused(site, client):
    site.overrides[PICTURE] = Answer(status=403)
    for _ in range(MAX_FAILURES_IN_A_ROW - 1):
        with pytest.raises(BadFileError):
            client.get(site.url + PICTURE)
    with pytest.raises(StoppedError, match="in a row"):
        client.get(site.url + PICTURE)


@pytest.mark.parametrize(("retry_after", "waited"), [("90", 90), ("soon", 2)])
def test_it_obeys_retry_after(site, client, clock, retry_after, waited):
    site.faults[PICTURE] = [busy(retry_after)]
    assert client.get(site.url + PICTURE).status == 200
    assert clock.now == waited


@pytest.mark.parametrize("retry_after", ["86400", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_it_stops_rather_than_wait_for_hours(site, client, retry_after):
    site.faults[PICTURE] = [busy(retry_after)]
    with pytest.raises(StoppedError, match="asks for a pause"):
        client.get(site.url + PICTURE)
    assert len(site.requests) == 1


def test_a_wait_can_be_cancelled(site, clock):
    def cancel_soon():
        if clock.now >= 1:
            raise CancelledError

    site.faults[PICTURE] = [busy("600")]
    with pytest.raises(CancelledError):
        Client(site.url, 0, cancel_soon).get(site.url + PICTURE)
    assert clock.now == 1


@pytest.mark.parametrize(
    "answer",
    [
        CHALLENGE,
        html("<title>Just a moment...</title>"),
        html("<script src='/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1'>", 503),
        Answer(status=429, headers={"cf-mitigated": "challenge"}),
        Answer(CHALLENGE.body, 403, is_cut=True),
    ],
)
def test_a_challenge_is_never_tried_again(site, client, answer):
    site.overrides[PICTURE] = answer
    with pytest.raises(StoppedError, match="refuses automated access"):
        client.get(site.url + PICTURE)
    assert len(site.requests) == 1


def test_it_follows_redirects_only_where_it_may_go(site, client):
    client.read_robots()
    site.overrides = {"old": redirect(PICTURE), "loop": redirect("loop")}
    site.overrides["hidden"] = redirect("/private/page")
    assert client.get(f"{site.url}old").url == site.url + PICTURE
    for path, reason in [("loop", "redirects more than"), ("hidden", "does not allow")]:
        with pytest.raises(BadFileError, match=reason):
            client.get(site.url + path)
    assert not paths(site, "/private/")


def test_it_never_leaves_the_host(site, client):
    with PradoSite() as other:
        own, foreign = (each.url.split("/")[2] for each in (site, other))
        for target in [other.url, f"//{foreign}/", f"http://{own}@{foreign}/"]:
            site.overrides["away"] = redirect(target)
            with pytest.raises(BadFileError, match="off the site"):
                client.get(f"{site.url}away")
        with pytest.raises(BadFileError, match="off the site"):
            client.get(other.url + PICTURE)
        assert not other.requests


def test_a_response_is_bounded_once_unpacked(site, client):
    packed = gzip.compress(bytes(MAX_BYTES + 1))
    site.overrides[PICTURE] = Answer(packed, headers={"Content-Encoding": "gzip"})
    with pytest.raises(BadFileError, match="larger than"):
        client.get(site.url + PICTURE)


def test_a_bad_address_or_delay_is_bad_usage(store, site):
    assert "not an http" in command("scrape_prado", "--accept-terms", "--base-url", "x", status=2)
    assert "--delay" in scrape(site, "--delay", "nan", status=2)
