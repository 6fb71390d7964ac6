from datetime import timedelta

import pytest
from django.utils import timezone

from idcurate.core.models import Role
from labeler.models import Label, Scan
from tests.labeler.support import NEXT, put


def test_no_scan_is_leased_twice(scans, annotator, admin):
    assert [client.post(NEXT).json()["id"] for client in (annotator, admin, annotator)] == scans
    assert annotator.post(NEXT).status_code == 204


def test_a_lease_ends_by_time_or_by_release(scans, annotator, admin):
    for client in (annotator, annotator, admin):
        client.post(NEXT)
    Scan.objects.filter(pk=scans[0]).update(lease_ends=timezone.now() - timedelta(seconds=1))
    assert admin.post(NEXT).json()["id"] == scans[0]
    annotator.delete("/api/v1/datasets/heap/leases/")
    assert admin.post(NEXT).json()["id"] == scans[1]
    assert admin.post(NEXT).status_code == 204


def test_a_labelled_scan_leaves_the_queue(scans, annotator):
    answer = put(annotator, scans[0], label="CARD", side="recto").json()
    assert (answer["label"], answer["side"], answer["version"]) == ("card", "recto", 1)
    assert annotator.post(NEXT).json()["id"] == scans[1]


def test_repeating_a_label_stores_one(scans, annotator):
    assert [put(annotator, scans[0], label="card", version=0).status_code for _ in "12"] == [
        200,
        200,
    ]
    assert Label.objects.count() == 1


def test_a_stale_version_is_a_conflict_and_history_is_kept(scans, annotator, client_of):
    other = client_of(Role.ANNOTATOR, "other")
    put(annotator, scans[0], label="card", version=0)
    assert put(other, scans[0], label="visa", version=0).status_code == 409
    assert put(other, scans[0], label="nodocument", version=1).json()["label"] == "nodocument"
    history = [(str(label), label.user) for label in Label.objects.order_by("pk")]
    assert history == [("card", annotator.user), ("nodocument", other.user)]


@pytest.mark.parametrize(
    "body", [{}, {"label": None}, {"label": "licence"}, {"label": "card", "side": "top"}]
)
def test_a_bad_label_is_refused(scans, annotator, body):
    assert put(annotator, scans[0], **body).status_code == 400
    assert not Label.objects.exists()


def test_the_list_filters_and_pages(scans, annotator):
    put(annotator, scans[0], label="card")
    put(annotator, scans[1], label="noprado")

    def page(query):
        return annotator.get(f"/api/v1/datasets/heap/scans/?{query}").json()

    for query, expected in {
        "label=&suggested=&issuer=": scans,
        "label=Card": scans[:1],
        "label=noprado": scans[1:2],
        "issuer=qma": scans[:1],
        "state=open": scans[2:],
        "suggested=card": [],
    }.items():
        assert [scan["id"] for scan in page(query)["results"]] == expected, query
    rest = annotator.get(page("limit=2")["next"]).json()
    assert ([scan["id"] for scan in rest["results"]], rest["next"]) == (scans[2:], None)
