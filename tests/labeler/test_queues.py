import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labeler.models import Label, Scan
from tests.labeler.support import HEAP, NEXT, drain, outcomes, put, screenful, step, suggest
from tests.support import import_pictures


@pytest.fixture
def suggested(dataset, tmp_path):
    dataset.gold_share = 0
    dataset.save()
    import_pictures(tmp_path, 6)
    ids = list(Scan.objects.order_by("pk").values_list("pk", flat=True))
    guesses = [("visa", 0.9), ("card", 0.8), ("visa", 0.6), ("card", 0.99), ("card", 0.7)]
    for scan, (code, probability) in zip(ids[1:], guesses, strict=True):
        suggest(scan, probability, matcher=code)
    return ids


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("imported", [0, 1, 2, 3, 4, 5]),
        ("design", [5, 2, 4, 3, 1, 0]),
        ("unsure", [3, 5, 2, 1, 4, 0]),
    ],
)
def test_the_queue_has_orders(suggested, annotator, order, expected):
    assert drain(annotator, f"order={order}") == [suggested[number] for number in expected]


def test_the_random_order_is_by_lot(suggested, annotator):
    assert drain(annotator, "order=random") == [scan.pk for scan in Scan.objects.order_by("lot")]


def test_a_filter_of_labelled_scans_is_worked_once_through(suggested, annotator):
    step(annotator, dict.fromkeys(suggested[:2], "card"))
    first = annotator.post(f"{NEXT}?label=card").json()["id"]
    put(annotator, first, label="card", side="recto")
    assert annotator.post(f"{NEXT}?label=card&after={first}").json()["id"] == suggested[1]


def test_grids_share_a_design_put_the_doubtful_first_and_lease(suggested, annotator, second):
    assert screenful(annotator, "size=2") == ("card", [suggested[5], suggested[2]])
    assert second.post(f"{NEXT}?suggested=card").json()["id"] == suggested[4]
    assert screenful(second) == ("visa", [suggested[3], suggested[1]])
    assert screenful(annotator) is None


def test_a_step_is_stored_once_and_undone_as_one(suggested, annotator, second):
    labels = dict.fromkeys(suggested[1:3], "card")
    put(second, suggested[2], label="visa")
    url, answer = step(annotator, labels, odd=suggested[3:4])
    assert list(answer["refused"]) == [str(suggested[2])]
    step(annotator, labels, url)
    assert (outcomes()[1:3], Label.objects.count()) == (["card", "visa"], 2)
    assert screenful(second, "suggested=visa") is None
    waiting = second.get(f"{HEAP}grid/").json()
    assert [(each["label"], each["scans"]) for each in waiting] == [("card", 2)]

    second.delete(url)
    assert outcomes()[1] == "card"
    assert Scan.objects.get(is_odd=True).pk == suggested[3]
    annotator.delete(url)
    annotator.delete(url)
    assert not Scan.objects.filter(is_odd=True)
    step(annotator, labels, url)
    assert (outcomes()[1:3], Label.objects.count()) == (["open", "visa"], 3)
    assert suggested[1] not in drain(second)


def test_a_step_cannot_reach_another_datasets_scans(suggested, annotator, admin):
    admin.post("/api/v1/datasets/", {"name": "other"})
    Scan.objects.filter(pk=suggested[0]).update(
        dataset=annotator.user.memberships.get().dataset_id + 1
    )
    _, answer = step(annotator, {suggested[0]: "card"})
    assert (answer["versions"], outcomes()[0]) == ({}, "open")


def test_the_busy_endpoints_take_a_fixed_number_of_queries(suggested, annotator):
    asked = {
        "next": lambda: annotator.post(f"{NEXT}?suggested=card"),
        "save": lambda: step(annotator, {suggested[1]: "card"}),
        "grid": lambda: annotator.post(f"{HEAP}grid/"),
        "brief page": lambda: annotator.get(f"{HEAP}scans/?brief=true&suggested=visa"),
        "full page": lambda: annotator.get(f"{HEAP}scans/?suggested=visa"),
    }
    counts = {}
    for name, ask in asked.items():
        with CaptureQueriesContext(connection) as queries:
            ask()
        counts[name] = len(queries)
    pages = {"brief page": 9, "full page": 13}
    if connection.vendor == "postgresql":  # whose planner is asked first
        pages = {name: count + 1 for name, count in pages.items()}
    assert counts == {"next": 17, "save": 13, "grid": 15, **pages}
