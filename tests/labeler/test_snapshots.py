import pytest

from idcurate.core import hooks
from idcurate.core.progress import Progress
from labeler import freezing, snapshots
from labeler.models import Dataset, Link, Scan, SnapshotItem
from labeler.sheets import pair
from prado import editing
from prado.models import Design
from tests.labeler.support import HEAP, patch, put
from tests.labeler.test_export import manifest
from tests.support import command, import_pictures, run_jobs, write_files

CORNERS = [[10, 10], [80, 10], [80, 50], [10, 50]]


@pytest.fixture
def ids(dataset, tmp_path):
    """Five cards, five passports and two scans with no label."""
    import_pictures(tmp_path, 12, ["card"] * 5 + ["passport"] * 5)
    return list(Scan.objects.order_by("pk").values_list("pk", flat=True))


def splits(snapshot):
    return dict(snapshot.items.values_list("scan", "split"))


def one_in(snapshot, split):
    return snapshot.items.filter(split=split).earliest("scan").scan_id


def exported(folder, *options):
    command("export", "heap", folder, *options)
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


def test_nothing_done_later_changes_what_it_exports(ids, admin, tmp_path):
    patch(admin, ids[0], quad=CORNERS)
    command("snapshot", "heap", "v1")
    options = ["--snapshot", "v1", "--format", "jsonl", "--pictures", "straightened"]
    before = exported(tmp_path / "before", *options)

    put(admin, ids[1], label="visa", side="verso")
    put(admin, ids[10], label="card")
    patch(admin, ids[0], quad=[[0, 0], [50, 0], [50, 30], [0, 30]], for_testing=True)
    pair(*Scan.objects.filter(pk__in=ids[2:4]))
    editing.merge(Design.objects.get(code="passport"), Design.objects.get(code="card"))
    write_files(tmp_path, {"more.csv": "file,label,case\n004.jpg,,77\n"})
    command("import_scans", "heap", tmp_path / "in", "--labels", tmp_path / "more.csv")
    admin.put(f"{HEAP}scans/excluded/?file=005.jpg")
    Dataset.objects.create(name="other").memberships.create(user=admin.user, role="admin")
    admin.post(f"{HEAP}scans/move/?file=006.jpg", {"to": "other"})
    run_jobs()
    assert Scan.objects.get(pk=ids[6]).dataset.name == "other"

    assert exported(tmp_path / "now", *options[2:]) != before
    assert exported(tmp_path / "after", *options) == before


def test_it_stores_only_what_has_changed(ids, dataset, admin):
    patch(admin, ids[0], quad=CORNERS)
    first = snapshots.take(dataset)
    assert snapshots.take(dataset) == first
    assert snapshots.take(dataset, name="again") != first
    put(admin, ids[1], label="visa")
    assert snapshots.take(dataset).items.count() == 10
    assert SnapshotItem.objects.count() == 11
    assert first.items.get(scan=ids[0]).quad == CORNERS


def test_one_that_was_cut_short_harms_neither_earlier_nor_later_ones(ids, dataset, monkeypatch):
    class Cancelling(Progress):
        def update(self, step, done, total):
            if done == 6:
                raise InterruptedError

    first = snapshots.take(dataset)
    editing.merge(Design.objects.get(code="card"), Design.objects.get(code="visa"))
    monkeypatch.setattr(freezing, "BATCH", 2)
    with pytest.raises(InterruptedError):
        snapshots.take(dataset, progress=Cancelling(), name="v2")
    assert [line["name"] for line in command("list_snapshots", "heap")] == [first.name]
    for snapshot, code in [(first, "card"), (snapshots.take(dataset, name="v2"), "visa")]:
        labels = snapshot.items.order_by("scan").values_list("label", flat=True)
        assert list(labels) == [code] * 5 + ["passport"] * 5


def test_an_erased_scan_leaves_a_tombstone(ids, dataset, admin, tmp_path):
    Scan.objects.filter(pk=ids[0]).update(metadata={"holder": "Specimen"}, corners=CORNERS)
    snapshot = snapshots.take(dataset, name="v1")
    Scan.objects.get(pk=ids[0]).source.delete()
    left = snapshot.entries.filter(erased=True).values_list("scan", "label", "metadata", "quad")
    assert list(left) == [(ids[0], "card", None, None)]
    assert admin.get(f"/api/v1/snapshots/{snapshot.pk}/").json()["erased"] == 1
    assert command("export", "heap", tmp_path / "out", "--snapshot", "v1")[0]["erased"] == 1
    assert len(manifest(tmp_path / "out")) == 9
    command("snapshot", "heap", "v2")
    [change] = command("compare_snapshots", "heap", "v1", "v2", "--list")
    assert (change["kind"], change["scan"], change["file"]) == ("removed", ids[0], None)


def test_two_are_compared(ids, dataset, admin):
    old = snapshots.take(dataset, name="v1")
    put(admin, ids[0], label="visa")
    put(admin, ids[1], label="noprado")
    put(admin, ids[2], label="card")  # the same label again, now from a person
    put(admin, ids[10], label="card")
    put(admin, ids[11], label="card")
    admin.put(f"{HEAP}scans/excluded/?file=003.jpg")
    patch(admin, next(scan for scan in ids[5:] if splits(old)[scan] == "train"), for_testing=True)
    new = snapshots.take(dataset, name="v2")
    counts = {"added": 2, "removed": 1, "relabelled": 2, "moved": 1}
    assert command("compare_snapshots", "heap", "v1", "v2") == [counts]
    assert command("compare_snapshots", "heap", "v2", "v1") == [counts | {"added": 1, "removed": 2}]

    url = f"/api/v1/snapshots/{new.pk}/"
    swaps = [{"was_label": "card", "now_label": now, "scans": 1} for now in ("noprado", "visa")]
    assert admin.get(f"{url}comparison/?since={old.pk}").json() == {**counts, "swaps": swaps}
    first = admin.get(f"{url}changes/?since={old.pk}&kind=relabelled&limit=1").json()
    found = first["results"] + admin.get(first["next"]).json()["results"]
    assert [(each["file"][-7:], each["was_label"], each["now_label"]) for each in found] == [
        ("000.jpg", "card", "visa"),
        ("001.jpg", "card", "noprado"),
    ]
    foreign = snapshots.take(Dataset.objects.create(name="other"))
    assert admin.get(f"{url}comparison/?since={foreign.pk}").status_code == 404


def test_a_duplicate_found_just_before_pulls_its_twin_out_of_test(ids, dataset, monkeypatch):
    first = snapshots.take(dataset)
    trained, tested = one_in(first, "train"), one_in(first, "test")

    def link(*_):
        Link.objects.create(earlier_id=trained, later_id=tested, kind=Link.Kind.DUPLICATE)

    monkeypatch.setattr(hooks, "before_snapshot", [link])
    assert splits(snapshots.take(dataset)) == splits(first) | {tested: "train"}


def test_scans_outside_the_snapshot_bind_their_group(ids, dataset, admin):
    tested = one_in(snapshots.take(dataset), "validation")
    Link.objects.create(earlier_id=tested, later_id=ids[10], kind=Link.Kind.DUPLICATE)
    Scan.objects.filter(pk=tested).update(state="excluded")
    put(admin, ids[10], label="visa")  # a new class would begin with train
    assert splits(snapshots.take(dataset))[ids[10]] == "validation"
    pair(*Scan.objects.filter(pk__in=ids[10:]))
    patch(admin, ids[11], for_testing=True)
    assert splits(snapshots.take(dataset))[ids[10]] == "test"


def test_a_flag_moves_a_scan_to_test_but_not_for_the_model_that_saw_it(ids, dataset, admin):
    first = snapshots.take(dataset)
    trained = one_in(first, "train")
    pair(*Scan.objects.filter(pk__in=[trained, ids[10]]))
    put(admin, ids[10], label="card")
    patch(admin, trained, for_testing=True)
    tested = {scan for scan, split in splits(snapshots.take(dataset)).items() if split == "test"}
    assert tested & snapshots.seen_in(first) == {trained, ids[10]}


def test_the_api_takes_lists_and_deletes_them(ids, dataset, admin):
    def take(**body):
        return admin.post(f"{HEAP}snapshots/", body, format="json").status_code

    assert take(name="v1", shares=[40, 40, 20], seed=3) == 202
    run_jobs()
    for refused in [{"name": "v1"}, {"name": "a/b"}, {"shares": [70, 20, 20]}, {"seed": -1}]:
        assert take(**refused) == 400
    put(admin, ids[0], label="visa")
    admin.post(f"{HEAP}exports/")
    run_jobs()
    v1, latest = admin.get(f"{HEAP}snapshots/").json()["results"]
    assert v1["counts"] == {"classes": 2, "train": 4, "validation": 4, "test": 2, "too_few": 0}
    assert latest["shares"] == [40, 40, 20]
    classes = admin.get(f"/api/v1/snapshots/{latest['id']}/").json()["classes"]
    assert (classes[-1]["label"], classes[-1]["too_few"]) == ("visa", True)

    assert admin.delete(f"/api/v1/snapshots/{latest['id']}/").status_code == 409
    assert admin.delete(f"/api/v1/snapshots/{v1['id']}/").status_code == 204
    assert SnapshotItem.objects.count() == dataset.snapshots.get().items.count() == 10


@pytest.mark.parametrize("shares", ["60/40", "0.6/0.2/0.2", "100/0/0", ""])
def test_shares_that_make_no_three_splits_are_refused(dataset, shares):
    assert "shares" in command("snapshot", "heap", "--shares", shares, status=2)
