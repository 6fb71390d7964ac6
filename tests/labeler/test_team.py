from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from labeler.models import Invitation, Label, Scan
from tests.labeler.support import HEAP, NEXT, listed, outcomes, patch, put, step, suggest
from tests.support import run_jobs


def test_the_overlap_is_blind_and_conflicts_go_to_a_reviewer(
    scans, annotator, second, reviewer, admin
):
    admin.patch(HEAP, {"overlap": 1})
    step(annotator, dict(zip(scans, ["card", "card", "visa"], strict=True)))
    assert annotator.post(NEXT).status_code == 204
    seen = second.post(NEXT).json()
    assert (seen["id"], seen["label"], seen["opinions"]) == (scans[0], None, [])
    step(second, dict(zip(scans, ["card", "visa", "visa"], strict=True)))
    assert outcomes() == ["card", "conflict", "visa"]
    # Two of three agree, and by chance half would.
    assert reviewer.get(f"{HEAP}people/").json()["agreement"] == pytest.approx(
        {"scans": 3, "agreed": 2, "kappa": 1 / 3}
    )

    disputed = reviewer.post(f"{NEXT}?state=conflict").json()
    assert [(o["person"], o["label"]) for o in disputed["opinions"]] == [
        ("annotator", "card"),
        ("second", "visa"),
    ]
    put(reviewer, scans[1], label="passport", version=disputed["version"])
    assert put(second, scans[1], label="card").status_code == 409
    put(reviewer, scans[2], label="card")
    assert outcomes()[1:] == ["passport", "card"]


def test_ending_the_overlap_frees_scans_that_wait(scans, annotator, admin):
    admin.patch(HEAP, {"overlap": 1})
    assert put(annotator, scans[0], label="card").json()["label"] == "card"
    assert outcomes()[0] == "open"
    admin.patch(HEAP, {"overlap": 0})
    assert outcomes()[0] == "card"


def test_gold_scans_are_hidden_measure_people_and_keep_their_label(
    scans, annotator, second, reviewer, admin
):
    admin.patch(HEAP, {"gold_share": 1})
    for scan in scans:
        suggest(scan, 0.9, matcher="visa")
    gold = scans[2]
    assert reviewer.put(f"/api/v1/scans/{gold}/gold/").status_code == 400
    put(reviewer, gold, label="card", side="verso")
    reviewer.put(f"/api/v1/scans/{gold}/gold/")

    served, ordinary = (
        annotator.post(NEXT).json(),
        annotator.get(f"/api/v1/scans/{scans[0]}/").json(),
    )
    assert served["id"] == gold
    assert {key for key in served if served[key] != ordinary[key]} == {"id", "file", "image"}
    assert gold not in listed(annotator) + listed(annotator, "flag=gold")
    assert put(annotator, gold, label="visa", version=0).json()["label"] == "visa"
    patch(annotator, gold, unframed=True)
    assert annotator.post(NEXT).json()["id"] == scans[0]

    in_grid = {scan["id"]: scan for scan in second.post(f"{HEAP}grid/").json()["scans"]}[gold]
    assert (in_grid["label"], in_grid["side"], in_grid["state"], in_grid["version"]) == (
        None,
        "",
        "open",
        0,
    )
    step(second, {gold: "card"})
    assert (outcomes()[2], Scan.objects.get(pk=gold).marked_unframed) == ("card", False)
    scores = {
        p["person"]: (p["gold_right"], p["gold"])
        for p in reviewer.get(f"{HEAP}people/").json()["people"]
    }
    assert scores == {"annotator": (0, 1), "second": (1, 1), "reviewer": (0, 0)}


def test_a_reviewer_reverts_one_persons_period_and_history_keeps_it(
    scans, annotator, second, reviewer
):
    suggest(scans[1], 0.9, matcher="passport")
    put(second, scans[0], label="visa")
    Label.objects.update(created=timezone.now() - timedelta(days=2))
    put(annotator, scans[1], label="card")
    put(second, scans[1], label="visa")
    put(second, scans[2], label="visa")
    period = {
        "person": "second",
        "since": timezone.now() - timedelta(days=1),
        "until": timezone.now(),
    }
    assert reviewer.get(f"{HEAP}revert/", period).json() == {"scans": 2}
    reviewer.post(f"{HEAP}revert/", period)
    run_jobs()
    assert outcomes() == ["visa", "card", "open"]
    history = reviewer.get(f"/api/v1/scans/{scans[1]}/history/").json()
    assert [
        [row[key] for key in ("person", "action", "before", "after", "shown")] for row in history
    ] == [
        ["annotator", "labelled", None, "card", "passport"],
        ["second", "labelled", "card", "visa", "passport"],
        ["reviewer", "reverted", "visa", "card", None],
    ]


def test_an_invitation_admits_one_person_until_it_runs_out(admin, client_of):
    def invite():
        return admin.post(f"{HEAP}invitations/", {"role": "reviewer"}).json()["link"]

    link, newcomer = invite(), APIClient()
    assert link.split("/")[-2] not in repr(Invitation.objects.values())
    account = {"username": "new", "password1": "a long phrase", "password2": "a long phrase"}
    assert newcomer.post(link, {**account, "password2": "other"}).status_code == 200
    newcomer.post(link, account)
    assert newcomer.get(f"{HEAP}people/").status_code == 200
    outsider = client_of(None)
    assert outsider.post(link).status_code == 404

    admin.post(invite())
    assert admin.get(f"{HEAP}members/").json() == [
        {"person": "admin", "role": "admin"},
        {"person": "new", "role": "reviewer"},
    ]
    late = invite()
    Invitation.objects.update(expires=timezone.now())
    assert outsider.post(late).status_code == 404


def test_an_admin_changes_others_roles_and_not_their_own(admin, annotator):
    assert admin.delete(f"{HEAP}members/admin/").status_code == 400
    admin.put(f"{HEAP}members/annotator/", {"role": "reviewer"})
    assert annotator.get(f"{HEAP}people/").status_code == 200
    admin.delete(f"{HEAP}members/annotator/")
    assert annotator.get(HEAP).status_code == 404


def test_the_dashboard_counts_pace_classes_and_hits(scans, annotator):
    for scan in scans:
        suggest(scan, 0.9, matcher="card", cnn="visa")
    for minutes, scan, label in zip([62, 2, 1], scans, ["card", "card", "visa"], strict=True):
        put(annotator, scan, label=label)
        Label.objects.filter(scan=scan).update(created=timezone.now() - timedelta(minutes=minutes))
    Scan.objects.filter(pk=scans[0]).update(split="train")
    figures = annotator.get(f"{HEAP}dashboard/").json()
    assert figures["labels_by_hour"][-3:] == [0, 1, 2]
    assert figures["labels_per_hour"] == pytest.approx(60, rel=0.2)
    assert figures["classes"] == [
        {"label": "card", "scans": 2, "automatic": 0},
        {"label": "visa", "scans": 1, "automatic": 0},
    ]
    assert figures["methods"] == [
        {"method": name, "scans": 2, "hits": 1} for name in ("cnn", "matcher")
    ]
