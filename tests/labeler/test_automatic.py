"""Automatic labels, and piles of scans that have labels already."""

import pytest

from labeler.automatic import label_automatically, withdraw_automatic
from labeler.groups import make_pile
from labeler.labels import Decision
from labeler.models import Dataset, Label, Scan
from prado.models import Design
from tests.labeler.support import HEAP, NEXT, drain, listed, outcomes, put, screenful, step, suggest
from tests.support import run_jobs


def automate(dataset, codes):
    decisions = {scan: code and Decision.parse(code) for scan, code in codes.items()}
    return {name: n for name, n in label_automatically(dataset, decisions).items() if n}


def states():
    return list(Scan.objects.order_by("pk").values_list("state", flat=True))


def test_they_are_given_repeated_replaced_and_withdrawn(dataset, scans, reviewer):
    assert automate(dataset, dict.fromkeys(scans, "card")) == {"labelled": 3}
    assert automate(dataset, dict.fromkeys(scans, "card")) == {"unchanged": 3}
    assert automate(dataset, {scans[0]: "visa", scans[1]: None}) == {"labelled": 1, "withdrawn": 1}
    assert (outcomes(), Label.objects.count()) == (["visa", "open", "card"], 5)
    assert listed(reviewer, "state=automatic&label=visa") == scans[:1]
    assert [withdraw_automatic(dataset) for _ in "12"] == [2, 0]

    url, _ = step(reviewer, {scans[0]: "passport"})
    reviewer.delete(url)
    assert outcomes() == ["open"] * 3
    history = reviewer.get(f"/api/v1/scans/{scans[0]}/history/").json()
    assert [(each["automatic"], each["action"], each["after"]) for each in history[:4]] == [
        (True, "labelled", "card"),
        (True, "labelled", "visa"),
        (True, "withdrew", None),
        (False, "labelled", "passport"),
    ]


def test_they_never_touch_what_people_said(dataset, scans, annotator):
    put(annotator, scans[0], label="visa")
    Dataset.objects.update(overlap=1)
    step(annotator, {scans[1]: "visa"}, odd=scans[2:])
    assert automate(dataset, dict.fromkeys(scans, "card")) == {"left_alone": 3}
    assert automate(dataset, dict.fromkeys(scans[:2])) == {"left_alone": 2}
    Scan.objects.update(is_odd=False)
    assert automate(Dataset.objects.create(name="other"), {scans[2]: "card"}) == {"left_alone": 1}
    assert outcomes() == ["visa", "open", "open"]


def test_a_person_replaces_one_that_came_meanwhile_and_can_undo_that(dataset, scans, annotator):
    Dataset.objects.update(overlap=1)
    seen = annotator.post(NEXT).json()
    automate(dataset, {seen["id"]: "card"})
    url, answer = step(annotator, {seen["id"]: "visa"})
    assert (answer["refused"], outcomes()[0], states()[0]) == ({}, "visa", "labelled")
    annotator.delete(url)
    assert (outcomes()[0], states()[0]) == ("card", "automatic")


def test_they_are_counted_apart_and_are_no_hits(dataset, scans, reviewer):
    for scan in scans:
        suggest(scan, 0.9, matcher="card")
    automate(dataset, dict.fromkeys(scans, "card"))
    put(reviewer, scans[0], label="card")
    reviewer.delete(step(reviewer, {scans[1]: "visa"})[0])
    assert reviewer.get(f"{HEAP}people/").json()["people"][0]["labels"] == 1
    counts, figures = (reviewer.get(HEAP + path).json() for path in ("", "dashboard/"))
    assert (counts["labelled"], counts["automatic"], counts["suggested"]) == (1, 2, 3)
    assert figures["classes"] == [{"label": "card", "scans": 1, "automatic": 2}]
    assert figures["methods"] == [{"method": "matcher", "scans": 1, "hits": 1}]
    assert sum(figures["labels_by_hour"]) == 1
    results = reviewer.get(f"{HEAP}scans/").json()["results"]
    assert [each["automatic"] for each in results] == [False, True, True]


def test_they_outlast_an_exclusion_follow_a_merge_and_do_not_move(dataset, scans, admin):
    Design.objects.filter(code="visa").update(merged_into=Design.objects.get(code="card"))
    visa = Decision("design", Design.objects.get(code="visa").pk)
    label_automatically(dataset, dict.fromkeys(scans, visa))
    admin.put(f"{HEAP}scans/excluded/")
    admin.delete(f"{HEAP}scans/excluded/")
    assert (outcomes(), states()) == (["card"] * 3, ["automatic"] * 3)
    admin.post("/api/v1/datasets/", {"name": "other"})
    admin.post(f"{HEAP}scans/move/", {"to": "other"})
    run_jobs()
    assert outcomes() == ["open"] * 3


def test_they_are_a_queue_and_a_grid_of_their_own(dataset, scans, annotator):
    for scan, probability in zip(scans, [0.9, 0.8, 0.7], strict=True):
        suggest(scan, probability, matcher="visa")
    automate(dataset, dict.fromkeys(scans[:2], "card"))
    assert drain(annotator) == scans[2:]
    assert drain(annotator, "state=automatic&order=unsure") == [scans[1], scans[0]]
    annotator.delete(f"{HEAP}leases/")
    assert screenful(annotator, "state=automatic") == ("card", [scans[1], scans[0]])


@pytest.fixture
def pile(dataset, scans, annotator):
    """A checked, an automatic and an open scan, all to be confirmed as `card`."""
    put(annotator, scans[0], label="card")
    automate(dataset, {scans[1]: "card"})
    suggest(scans[0], 0.9, matcher="visa")
    suggest(scans[2], 0.6, matcher="card")
    return make_pile(dataset, "Doubtful", scans).pk


def test_a_pile_gives_each_scan_once_whatever_its_label(pile, scans, annotator, second):
    for client, scan in zip([annotator, second, annotator], scans, strict=True):
        given = client.post(f"{NEXT}?pile={pile}").json()
        assert given["id"] == scan
        step(client, {scan: "card"}, version=given["version"])
    assert second.post(f"{NEXT}?pile={pile}").status_code == 204
    done = {"id": pile, "title": "Doubtful", "scans": 3, "left": 0}
    assert second.get(f"{HEAP}piles/{pile}/").json() == done


def test_a_pile_is_a_grid_of_its_labels(pile, scans, annotator, second):
    assert [each["scans"] for each in second.get(f"{HEAP}grid/?pile={pile}").json()] == [3]
    assert screenful(annotator, f"pile={pile}") == ("card", [scans[1], scans[0], scans[2]])
    step(annotator, dict.fromkeys(scans[1:], "card"), odd=scans[:1])
    annotator.delete(f"{HEAP}leases/")
    assert screenful(second, f"pile={pile}") is None
    assert drain(second, f"pile={pile}") == scans[:1]


def test_pages_name_only_a_pile_of_their_own_dataset(pile, annotator):
    foreign = Dataset.objects.create(name="other").piles.create(title="Theirs").pk
    for page in ("scans", "grid", "label"):
        assert b"Doubtful" in annotator.get(f"/datasets/heap/{page}/?pile={pile}").content
        for wrong in (foreign, "x", 10**30):
            assert annotator.get(f"/datasets/heap/{page}/?pile={wrong}").status_code == 404
