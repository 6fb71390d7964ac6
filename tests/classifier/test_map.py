"""Pixels stand in for embeddings here. The browser test draws a map with the real backbone."""

import numpy as np
import pytest

from classifier.map import atlas
from classifier.map.drawing import draw
from classifier.map.layout import Layout, choose_sample, shortener
from idcurate.core import jobs
from idcurate.core.models import Job
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from prado.models import Design
from tests.support import command, import_pictures, picture, write_files

MAP = "/api/v1/datasets/heap/map/"


def pixels(scan):
    return scan.stored.picture().gray(12).reshape(1, -1)


def test_scans_outside_the_sample_land_among_their_own_kind():
    chance = np.random.default_rng(0)
    classes = np.repeat(np.arange(6), [600, 200, 100, 50, 8, 8])
    embeddings = chance.normal(size=(6, 200))[classes] + chance.normal(0, 0.5, (len(classes), 200))
    sample = choose_sample(classes, 120)
    assert (len(set(sample)), np.bincount(classes[sample]).min()) == (120, 8)
    vectors = shortener(embeddings[sample].astype(np.float32))(embeddings)
    layout = Layout.of(vectors[sample])
    places = layout.place(vectors)
    middles = np.array([layout.places[classes[sample] == each].mean(axis=0) for each in range(6)])
    assert (np.linalg.norm(places[:, None] - middles, axis=2).argmin(axis=1) == classes).all()
    assert len(np.unique(places.round(4), axis=0)) > 0.99 * len(places)


@pytest.mark.parametrize("scans", [1, 2, 7])
def test_few_or_equal_scans_get_places_too(scans):
    embeddings = np.ones((scans, 50), np.float32)
    vectors = shortener(embeddings)(embeddings)
    assert (np.abs(Layout.of(vectors).place(vectors) - 0.5) <= 0.501).all()


def test_it_shows_the_scans_and_labels_of_today(dataset, admin, store, tmp_path):
    Design.objects.create(code="card")
    import_pictures(tmp_path, 6, ["card", "noprado"])
    first, second, third, moved, excluded, lost = Scan.objects.order_by("pk")
    assert (admin.get(MAP).json()["made"], admin.get(MAP).json()["missing"]) == (None, 6)
    assert admin.get(f"/api/v1/scans/{first.pk}/alike/").status_code == 409
    (store / lost.source.file).unlink()
    assert draw(Progress(), dataset, pixels) == {"placed": 5, "unreadable": 1}

    admin.put(f"/api/v1/scans/{third.pk}/label/", {"label": "card"})
    Scan.objects.filter(pk=moved.pk).update(dataset=Dataset.objects.create(name="other"))
    Scan.objects.filter(pk=excluded.pk).update(state="excluded")
    points = admin.get(MAP).json()
    assert (points["scan"], points["missing"]) == ([first.pk, second.pk, third.pk], 1)
    assert [points["labels"][each] for each in points["label"]] == ["card", "noprado", "card"]
    assert points["suggested"] == [-1] * 3
    alike = admin.get(f"/api/v1/scans/{first.pk}/alike/").json()
    assert {scan["id"] for scan in alike} == {second.pk, third.pk}

    picked = admin.post(f"{MAP}piles/", {"scans": [first.pk, second.pk, moved.pk]}).json()
    assert (picked["scans"], picked["for_grid"]) == (2, 1)
    listed = admin.get(f"/api/v1/datasets/heap/scans/?pile={picked['pile']}").json()["results"]
    assert [scan["id"] for scan in listed] == [first.pk, second.pk]


def test_more_like_this_leads_with_the_nearest(dataset, admin, tmp_path):
    import_pictures(tmp_path, 9)
    command("import_scans", "heap", write_files(tmp_path / "more", {"4.png": picture(4, "PNG")}))
    draw(Progress(), dataset, pixels)
    alike = admin.get(f"/api/v1/scans/{Scan.objects.latest('pk').pk}/alike/?limit=2").json()
    assert alike[0]["file"].endswith("004.jpg")
    assert alike[0]["similarity"] > 0.95 > alike[1]["similarity"]


@pytest.mark.django_db(transaction=True)
def test_an_erasure_reaches_the_map_of_the_dataset_that_a_scan_has_left(dataset, admin, tmp_path):
    import_pictures(tmp_path, 3)
    draw(Progress(), dataset, pixels)
    admin.post("/api/v1/datasets/", {"name": "other"})
    admin.post("/api/v1/datasets/heap/scans/move/?file=000.jpg", {"to": "other"})
    jobs.execute(Job.objects.get(kind="move_scans").pk)
    command("erase", "--scan", Scan.objects.get(dataset__name="other").pk)
    assert atlas.load(dataset)["scan"].tolist() == sorted(scan.pk for scan in dataset.scans.all())


def test_a_large_map_comes_in_parts(dataset, admin, tmp_path, monkeypatch):
    monkeypatch.setattr(atlas, "PART", 2)
    Design.objects.create(code="card")
    import_pictures(tmp_path, 3, ["card", "nodocument", "noprado"])
    draw(Progress(), dataset, pixels)
    first = admin.get(MAP).json()
    rest = admin.get(MAP, {"after": first["after"]}).json()
    assert first["scan"] + rest["scan"] == sorted(scan.pk for scan in Scan.objects.all())
    assert (first["labels"], rest["labels"]) == (["card", "nodocument"], ["noprado"])
    assert rest["after"] is None
