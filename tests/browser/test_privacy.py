import subprocess

from playwright.sync_api import expect

from tests.browser.actions import scans, serious_faults
from tests.support import DESIGNS, wait_until


def web_workers(server):
    def children(pid):
        listed = subprocess.run(["pgrep", "-P", pid, "-f", "gunicorn"], capture_output=True)
        return listed.stdout.decode().split()

    return set(children(*children(str(server.pid))))


def test_a_document_is_erased_from_its_page_and_a_token_is_revoked(page, server, make_dataset):
    heap, before = make_dataset(DESIGNS[:3]), web_workers(server)
    page.goto(f"/datasets/{heap}/scans/")
    page.get_by_label("Erase…: 1.jpg").click()
    expect(page.locator("#found .tile")).to_have_count(1)
    expect(page.locator("#log")).to_contain_text("Viewed scan")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Erase 1 scan").click()
    expect(page.locator("#erasures")).to_contain_text("files: 1")
    expect(page.locator("#log")).to_contain_text("Erased 1 scan")
    wait_until(lambda: (now := web_workers(server)) and now.isdisjoint(before))
    assert [scan["file"][-5:] for scan in scans(page, heap)] == ["0.jpg", "2.jpg"]

    page.get_by_label("Legal hold").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("under a legal hold")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_label("A file's name").fill("2.jpg")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Erase 1 scan").click()
    expect(page.locator("#problem")).to_contain_text("legal hold")

    page.goto("/account/")
    page.get_by_role("button", name="Make a token").click()
    expect(page.locator("#tokens li")).to_have_count(1)
    header = {"Authorization": f"Token {page.get_by_label('The new token').input_value()}"}
    assert page.request.get("/api/v1/tokens/", headers=header).ok
    assert serious_faults(page) == []
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#tokens li")).to_have_count(0)
    assert page.request.get("/api/v1/tokens/", headers=header).status == 401
