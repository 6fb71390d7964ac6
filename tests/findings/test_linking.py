import pytest

from classifier.findings import ahead, linking
from classifier.vision import specimens
from idcurate.core.geometry import flat_view
from idcurate.core.models import Job
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress
from labeler import groups, snapshots
from labeler.models import Link
from tests.findings.support import API, add, audited, changed, jpeg, scan, shot
from tests.support import DESIGNS, command, run_jobs

A = DESIGNS[0]


def add_labelled(folder, files):
    add(folder, files, dict.fromkeys(files, A.code))


def kin(dataset):
    found = {}
    for pk, group in groups.kin(dataset).items():
        name = dataset.scans.get(pk=pk).source.name
        found.setdefault(group, set()).add(name.rpartition("/")[2].removesuffix(".jpg"))
    return sorted(map(sorted, found.values()))


def test_a_snapshot_keeps_copies_and_photos_of_one_document_together(catalog, dataset, tmp_path):
    cropped = {f"flat{n}.jpg": encode_jpeg(specimens.render(A, A.sides[0], n)) for n in (31, 32)}
    one_camera = {f"fixed{n}.jpg": jpeg(A, n, scene=1) for n in (33, 34)}
    add_labelled(tmp_path, {f"{n}.jpg": jpeg(A, n) for n in range(1, 5)} | cropped | one_camera)
    snapshots.take(dataset)
    assert kin(dataset) == []

    later = {
        "poor1.jpg": changed(jpeg(A, 1), lambda one: one.resize((400, 300)), quality=35),
        "tilted2.jpg": changed(jpeg(A, 2), lambda one: one.rotate(7, 3, expand=True)),
        "crop3.jpg": encode_jpeg(flat_view(Picture(jpeg(A, 3)), shot(A, 3).quad, 600)),
        **{f"again{n}.jpg": jpeg(A, 4, scene=n) for n in (20, 21)},
    }
    add_labelled(tmp_path, later)
    snapshots.take(dataset)
    together = [["1", "poor1"], ["2", "tilted2"], ["3", "crop3"], ["4", "again20", "again21"]]
    assert kin(dataset) == together
    assert all(len({scan(dataset, f"/{stem}").split for stem in group}) == 1 for group in together)
    assert Link.objects.filter(kind=Link.Kind.DUPLICATE).count() == 3


@pytest.mark.parametrize("pictures", ["whole", "straightened"])
def test_an_export_that_is_imported_again_is_caught(catalog, dataset, tmp_path, pictures):
    add_labelled(tmp_path, {f"{n}.jpg": jpeg(A, n) for n in range(1, 4)})
    command("export", "heap", tmp_path / "out", "--pictures", pictures, "--encoding", "png")
    exported = sorted((tmp_path / "out").rglob("*.png"))
    add_labelled(tmp_path, {f"back{n}.png": path.read_bytes() for n, path in enumerate(exported)})
    snapshots.take(dataset)
    assert [len(group) for group in kin(dataset)] == [2, 2, 2]


def test_nothing_new_costs_one_query(catalog, dataset, tmp_path, django_assert_num_queries):
    add_labelled(tmp_path, {f"{n}.jpg": jpeg(A, n) for n in (1, 2)})
    add(tmp_path, {"unlabelled.jpg": jpeg(A, 3)})
    snapshots.take(dataset)
    guessed = dataset.scans.get(label=None)
    guessed.label, guessed.state = (
        guessed.history.create(kind="noprado", checked=False),
        "automatic",
    )
    guessed.save()
    with django_assert_num_queries(1):
        ahead.before_snapshot(Progress(), dataset.pk)
    snapshots.take(dataset, automatic=True)
    assert dataset.scans.get(pk=guessed.pk).profile


def test_not_duplicates_lasts(catalog, dataset, reviewer, tmp_path):
    add_labelled(tmp_path, {"a.jpg": jpeg(A, 1), "b.jpg": changed(jpeg(A, 1), lambda one: one)})
    assert audited()["duplicate"] == [["a", "b"]]
    finding = dataset.findings.get(kind="duplicate")
    reviewer.put(f"{API}findings/{finding.pk}/", {"state": "dismissed"})
    # Neither new corners nor a third copy, which is like both, joins them again.
    dataset.scans.update(corners=shot(A, 1).quad)
    add_labelled(tmp_path, {"c.jpg": changed(jpeg(A, 1), lambda one: one, quality=60)})
    linking.link(Progress(), dataset, dataset.scans.all())
    assert kin(dataset) in ([["a", "c"]], [["b", "c"]])


def test_idle_workers_link_a_large_import_once(catalog, dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(ahead, "WORTH_A_JOB", 2)
    add(tmp_path, {"a.jpg": jpeg(A, 1), "b.jpg": changed(jpeg(A, 1), lambda one: one)})
    for _ in range(3):
        ahead.start_linking()
        run_jobs()
    assert Job.objects.get(kind="link_scans").result == {"links": 1}


def test_listing_links_never_walks_the_scans_twice(dataset):
    assert groups.links(dataset).explain().count("(dataset_id=?)") <= 1
