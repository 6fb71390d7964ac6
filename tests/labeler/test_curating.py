import pytest
from django.utils import timezone

from labeler import sheets, snapshots
from labeler.models import Dataset, Label, Scan
from prado.models import Reference
from tests.labeler.support import HEAP, NEXT, listed, outcomes, patch, put, step, suggest
from tests.support import command, run_jobs

QUAD = [[5, 5], [90, 5], [90, 60], [5, 60]]


def test_every_filter_selects_what_it_says(scans, annotator, second, admin):
    first, middle, last = scans
    admin.post(f"{HEAP}tags/", {"name": "screen"})
    suggest(first, 0.9, matcher="card", cnn="visa")
    suggest(middle, 0.6, matcher="visa")
    put(second, first, label="qmb-a")
    patch(annotator, middle, note="torn", tags=["screen"], for_testing=True, quad=QUAD)
    patch(annotator, last, issuer="qmc", odd=True)
    today = timezone.now().date()
    for query, expected in {
        "label=QMB-A": [first],
        "suggested=visa": [middle],
        "min_probability=0.5&max_probability=0.7": [middle],
        "flag=disagree": [first],
        "flag=unframed": [first],
        "flag=noted": [middle],
        "flag=test": [middle],
        "flag=odd": [last],
        "tag=screen": [middle],
        "issuer=QMC": [last],
        "issuer=QMB": [first, middle],
        "person=second": [first],
        f"since={today}&until={today}": [first],
        "until=2020-01-01": [],
        "file=002.JPG": [last],
    }.items():
        assert listed(annotator, query) == expected, query
        assert annotator.get(f"{HEAP}scans/count/?{query}").json() == {"scans": len(expected)}


def test_a_misspelt_filter_excludes_nothing(scans, reviewer):
    assert reviewer.put(f"{HEAP}scans/excluded/?lable=card").status_code == 400
    assert outcomes() == ["open"] * 3


@pytest.mark.parametrize(
    "edit",
    [
        {"quad": QUAD[::-1]},
        {"quad": QUAD[:3]},
        {"quad": [[1e30, 0], *QUAD[1:]]},
        {"tags": ["none"]},
        {"year": 19},
    ],
)
def test_a_bad_edit_is_refused(scans, annotator, edit):
    assert patch(annotator, scans[0], **edit).status_code == 400


def test_an_edit_can_be_repeated_but_not_made_on_stale_data(scans, annotator, second):
    assert [patch(annotator, scans[0], note="a", version=0).status_code for _ in "12"] == [200, 200]
    assert patch(second, scans[0], note="b", version=0).status_code == 409


def test_dragged_corners_outlast_new_suggestions(scans, annotator):
    patch(annotator, scans[0], quad=QUAD)
    suggest(scans[0], 0.9, matcher="card")
    assert Scan.objects.get(pk=scans[0]).quad == QUAD
    assert patch(annotator, scans[0], unframed=True).json()["straightened"] is None


def test_flags_tags_and_exclusion_shape_a_snapshot(scans, dataset, admin):
    step(admin, dict.fromkeys(scans, "card"))
    admin.post(f"{HEAP}tags/", {"name": "forgery", "keeps_out": True})
    patch(admin, scans[0], tags=["forgery"])
    patch(admin, scans[1], for_testing=True)
    assert admin.put(f"{HEAP}scans/excluded/?file=002.jpg").json() == {"scans": 1}
    assert list(snapshots.take(dataset).items.values_list("scan", "split")) == [(scans[1], "test")]
    assert (listed(admin), admin.get(HEAP).json()["scans"]) == (scans[:2], 2)
    assert admin.delete(f"{HEAP}scans/excluded/").json() == {"scans": 1}
    assert listed(admin, "state=labelled") == scans


@pytest.mark.django_db(transaction=True)
def test_moved_scans_take_their_files_labels_and_tags_along(
    scans, admin, annotator, store, tmp_path
):
    admin.post("/api/v1/datasets/", {"name": "other"})
    command("import_scans", "other", tmp_path / "in" / "001.jpg")
    admin.post(f"{HEAP}tags/", {"name": "screen"})
    step(admin, dict.fromkeys(scans[:2], "card"))
    patch(admin, scans[0], tags=["screen"], issuer="QMA")
    job = admin.post(f"{HEAP}scans/move/?label=card", {"to": "other"}).json()
    run_jobs()
    assert admin.get(f"/api/v1/jobs/{job['id']}/").json()["result"] == {
        "moved": 1,
        "already_there": 1,
        "private_design": 0,
    }
    assert listed(admin) == scans[1:]
    assert annotator.get(f"/api/v1/scans/{scans[0]}/").status_code == 404

    admin.delete(HEAP)
    run_jobs()
    moved = admin.get(f"/api/v1/scans/{scans[0]}/").json()
    assert (moved["label"], moved["tags"], moved["issuer"]) == ("card", ["screen"], "QMA")
    assert admin.get(moved["image"]).status_code == 200


def test_an_archived_dataset_is_read_only(scans, admin, tmp_path):
    admin.patch(HEAP, {"archived": True})
    changes = [
        put(admin, scans[0], label="card"),
        patch(admin, scans[0], note="a"),
        admin.post(NEXT),
    ]
    assert [answer.status_code for answer in changes] == [403] * 3
    assert "archived" in command("import_scans", "heap", tmp_path, status=2)
    assert listed(admin) == scans


@pytest.mark.django_db(transaction=True)
def test_deleting_a_dataset_leaves_no_row_and_no_file(catalog, scans, admin, store):
    step(admin, dict.fromkeys(scans, "card"))
    patch(admin, scans[0], quad=QUAD)
    admin.put(f"/api/v1/scans/{scans[0]}/reference/")
    admin.post(f"{HEAP}exports/")
    run_jobs()
    admin.delete(HEAP)
    run_jobs()
    assert not (Dataset.objects.exists() or Scan.objects.exists() or Label.objects.exists())
    assert not Reference.objects.exclude(private_to=None).exists()
    assert not list((store / "datasets").iterdir())


def test_the_parts_of_a_sheet_keep_its_imported_split(scans):
    Scan.objects.filter(pk=scans[0]).update(split="test")
    sheet = Scan.objects.get(pk=scans[0])
    assert sheets.divide(sheet, [QUAD, QUAD])
    assert [part.split for part in sheet.source.scans.all()] == ["test", "test"]
