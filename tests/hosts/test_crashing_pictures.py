"""A picture whose decoding kills the process, as a fault in a C library would."""

import os
import signal

import pytest

from idcurate.core import pictures
from idcurate.core.errors import StoppedError
from idcurate.core.models import Job
from idcurate.core.parallel import parallel_map
from labeler.models import Scan
from tests.support import command, import_pictures, picture, run_jobs, upload

pytestmark = pytest.mark.sqlite  # the other run does not fork
HEAP = "/api/v1/datasets/heap/"


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture
def deadly(monkeypatch):
    """A list of the files' bytes."""
    usual, listed = pictures.Picture.__init__, []

    def opening(self, data, *more):
        return die() if data in listed else usual(self, data, *more)

    monkeypatch.setattr(pictures.Picture, "__init__", opening)
    return listed


def test_a_child_that_is_killed_once_costs_nothing(tmp_path):
    def square(number):
        if number % 30 == 7 and not (tmp_path / str(number)).exists():
            (tmp_path / str(number)).touch()
            die()
        return number**2

    assert list(parallel_map(square, range(70))) == [number**2 for number in range(70)]


def test_deaths_that_no_picture_explains_stop_the_work():
    with pytest.raises(StoppedError, match=r"died 3 times at the same step \(Killed"):
        list(parallel_map(lambda number: number == 3 and die(), range(9)))


def test_a_host_that_dies_of_every_picture_stops_early(catalog, deadly, tmp_path):
    import_pictures(tmp_path, 9)
    deadly += map(picture, range(9))
    assert "Is this host sound?" in command("suggest", "heap", status=3)
    assert Scan.objects.filter(state="excluded").count() == 3


@pytest.mark.parametrize("count", [1, 5])
def test_an_import_lists_it_and_goes_on(admin, catalog, deadly, count):
    deadly.append(picture(0))
    sent = upload(admin, {f"{n}.jpg": picture(n) for n in range(count)})
    job = admin.post(f"{HEAP}imports/", {"upload": sent}).json()
    run_jobs()
    job = admin.get(f"/api/v1/jobs/{job['id']}/").json()
    assert job["result"]["added"] == count - 1
    assert job["failed"] == [{"file": "0.jpg", "reason": "It crashed its worker 3 times (Killed)."}]


def test_a_scan_is_set_aside_until_someone_restores_it(admin, catalog, deadly, tmp_path):
    import_pictures(tmp_path, 5)
    deadly.append(picture(2))
    run_jobs()
    job = Job.objects.filter(kind="suggest").earliest("pk")
    assert (job.result["suggested"], job.result["failed"]) == (4, 1)
    assert "crashed its worker 3 times" in job.log
    [aside] = admin.get(f"{HEAP}scans/?flag=set_aside").json()["results"]
    assert aside["id"] == Scan.objects.get(state="excluded").pk
    # Opening it here would end the test run.
    assert "crashed" in admin.get(f"/api/v1/scans/{aside['id']}/image/").json()["detail"]
    assert "crashed" in command("suggest", "heap", status=1)[0]["failed"][0]["reason"]

    deadly.clear()
    admin.delete(f"{HEAP}scans/excluded/?flag=set_aside")
    assert command("suggest", "heap")[0]["suggested"] == 1
