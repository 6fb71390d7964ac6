"""Designs that only one dataset knows."""

import pytest

from idcurate.core.models import Job
from labeler.models import Scan
from prado.models import Design
from tests.labeler.support import HEAP, listed, outcomes, put
from tests.support import run_jobs


@pytest.fixture
def ours(dataset):
    Design.objects.create(code="Badge", private_to=dataset.pk + 1)
    return Design.objects.create(code="badge", issuer="QMZ", private_to=dataset.pk)


def test_members_find_give_and_filter_by_their_own(ours, scans, annotator):
    found = annotator.get(f"{HEAP}designs/?q=badge").json()["results"]
    assert [each["code"] for each in found] == ["badge"]
    put(annotator, scans[0], label="BADGE")
    assert (Scan.objects.first().design, listed(annotator, "label=badge")) == (ours, scans[:1])
    assert put(annotator, scans[1], label=f"badge/{ours.private_to + 1}").status_code == 400


def test_the_catalog_does_not_show_them(ours, admin):
    for path in ("designs/", "catalog/facets/", "catalog/health/"):
        assert b"QMZ" not in admin.get(f"/api/v1/{path}").content
    assert admin.get("/api/v1/designs/badge/").status_code == 404
    assert b"QMZ" not in admin.get("/admin/prado/design/").content


@pytest.mark.django_db(transaction=True)
def test_their_scans_do_not_move_and_they_go_with_the_dataset(ours, scans, admin):
    Design.objects.filter(code="Badge").delete()
    put(admin, scans[0], label="badge")
    admin.post("/api/v1/datasets/", {"name": "other"})
    admin.post(f"{HEAP}scans/move/", {"to": "other"})
    run_jobs()
    assert Job.objects.get(kind="move_scans").result["private_design"] == 1
    admin.delete(HEAP)
    run_jobs()
    assert (outcomes(), Design.objects.filter(code="badge").exists()) == (["open"] * 2, False)
