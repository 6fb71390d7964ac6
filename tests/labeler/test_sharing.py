"""A promoted scan that an admin shares with every dataset."""

import io
import zipfile

import pytest

from idcurate.core.models import Job, Role
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from prado.archive import write_archive
from prado.catalog import references_for
from prado.models import DetailPicture, Reference
from tests.labeler.support import HEAP, listed, put
from tests.support import run_jobs


@pytest.fixture
def url(scans, admin):
    """Of the first scan's sharing, once it is a reference."""
    Scan.objects.update(found_quad=[[0, 0], [90, 0], [90, 60], [0, 60]])
    put(admin, scans[0], label="card")
    admin.put(f"/api/v1/scans/{scans[0]}/reference/")
    return f"/api/v1/scans/{scans[0]}/reference/shared/"


def test_only_staff_who_administer_the_dataset_share_and_only_a_reference(url, client_of, admin):
    assert client_of(Role.ADMIN, "plain").put(url).status_code == 403
    assert client_of(Role.REVIEWER, is_staff=True).put(url).status_code == 403
    assert admin.put(f"/api/v1/scans/{Scan.objects.last().pk}/reference/shared/").status_code == 400
    assert not references_for(None).exists()


TAKING_BACK = {
    "by its admin": lambda admin, url, _: admin.delete(url),
    "once archived": lambda admin, url, _: (
        Dataset.objects.update(archived=True),
        admin.delete(url),
    ),
    "on the design's page": lambda admin, _, pk: admin.delete(f"/api/v1/references/{pk}/"),
    "relabelled": lambda admin, *_: put(admin, Scan.objects.first().pk, label="visa"),
    "excluded": lambda admin, *_: admin.put(f"{HEAP}scans/excluded/"),
    "deleted": lambda admin, *_: (admin.delete(HEAP), run_jobs()),
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("way", TAKING_BACK)
def test_everyone_sees_it_until_it_is_taken_back(url, admin, client_of, scans, way):
    outsider, reference = client_of(None), Reference.objects.get()
    image = f"/api/v1/references/{reference.pk}/image/"
    assert outsider.get(image).status_code == 404
    assert [admin.put(url).json()["shared"] for _ in "12"] == [True, True]
    assert "no-store" in outsider.get(image)["Cache-Control"]
    assert outsider.get("/api/v1/designs/card/").json()["references"][0]["is_scan"]
    assert (list(references_for(None)), listed(admin, "flag=shared")) == ([reference], scans[:1])

    Job.objects.all().delete()
    TAKING_BACK[way](admin, url, reference.pk)
    assert outsider.get(image).status_code == 404
    assert not (references_for(None).exists() or DetailPicture.objects.exists())
    assert Job.objects.filter(kind="refresh").exists()


def test_it_stays_out_of_catalog_archives(url, admin):
    admin.put(url)
    write_archive(Progress(), archive := io.BytesIO())
    assert zipfile.ZipFile(archive).namelist() == ["idcurate-catalog.json"]
