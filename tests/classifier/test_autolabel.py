import numpy as np
import pytest

from classifier.autolabel import strategy, student
from classifier.models import ModelVersion
from classifier.vision import specimens
from idcurate.core.models import Role
from idcurate.core.pictures import encode_jpeg
from labeler.models import Scan, State, Suggestion
from tests import backbone
from tests.support import (
    CODES,
    DESIGNS,
    UNLISTED,
    command,
    photo,
    photo_jpeg,
    run_jobs,
    write_files,
)

URL = "/api/v1/datasets/heap/autolabel/"


@pytest.fixture
def heap(catalog, dataset, tmp_path):
    files = {
        f"{d.code}_{n}.jpg": photo_jpeg(d, n) for d in [*DESIGNS[:2], UNLISTED] for n in (1, 2)
    }
    command("import_scans", "heap", write_files(tmp_path / "in", files))
    return list(Scan.objects.order_by("pk"))


def learn_after(monkeypatch, scans, pays_from=0):
    monkeypatch.setattr(strategy, "FIRST_WAVE", scans)
    monkeypatch.setattr(strategy, "FEWEST_LEFT", 1)
    monkeypatch.setattr(student, "WORTH_LEARNING", 0)
    monkeypatch.setattr(student, "PAYS_FROM", pays_from)


def labels():
    return {
        scan.source.name.split("/")[-1]: scan.design and scan.design.code
        for scan in Scan.objects.all()
    }


def test_the_cnn_takes_over_from_the_matcher_and_is_thrown_away(
    catalog, store, tmp_path, monkeypatch
):
    backbone.copy_into(store)
    learn_after(monkeypatch, 10)
    photos = {f"{d.code}_{n}.jpg": photo(d, n) for d in DESIGNS[:2] for n in range(1, 13)}
    files = {name: encode_jpeg(np.rot90(each.pixels, 2)) for name, each in photos.items()}
    files |= {f"other_{n}.jpg": photo_jpeg(UNLISTED, n) for n in (1, 2)}
    command("import_scans", "heap", write_files(tmp_path / "in", files))

    [counts] = command("autolabel", "heap")
    assert (counts["labelled"], counts["unknown"], counts["to_check"]) == (24, 2, 24)
    assert counts["by_cnn"] >= 7
    assert labels() == {name: name[:-4].split("_")[0] if name in photos else None for name in files}
    assert not ModelVersion.objects.exists()
    assert not Scan.objects.filter(label__checked=True).exists()
    for scan in Scan.objects.filter(suggested_by="autolabel"):
        upside_down = (1280, 960) - np.array(photos[scan.source.name.split("/")[-1]].quad)
        assert np.abs(scan.found_quad - upside_down).max() < 60

    answers = list(Suggestion.objects.values())
    assert command("autolabel", "heap") == [{**counts, "changed": 0}]
    assert list(Suggestion.objects.values()) == answers


def test_without_weights_the_matcher_goes_on_alone(heap, settings, tmp_path, monkeypatch):
    learn_after(monkeypatch, 3)
    monkeypatch.setattr(student, "FEWEST_LESSONS", 1)
    settings.CNN_WEIGHTS = str(tmp_path / "absent")
    [counts] = command("autolabel", "heap")
    assert (counts["by_matcher"], counts["by_cnn"], counts["unknown"]) == (4, 0, 2)


def test_no_cnn_is_trained_where_few_scans_are_of_common_designs(heap, store, monkeypatch):
    learn_after(monkeypatch, 5, student.PAYS_FROM)
    monkeypatch.setattr(student, "FEWEST_LESSONS", 1)
    backbone.copy_into(store)
    assert command("autolabel", "heap")[0]["by_matcher"] == 4
    assert not list(store.rglob("*.embeddings"))


def test_a_checked_label_stays_and_a_sheet_gets_a_label_for_each_part(heap, annotator, tmp_path):
    annotator.put(f"/api/v1/scans/{heap[0].pk}/label/", {"label": CODES[3]})
    cards = [specimens.render(design, design.sides[0], 7) for design in DESIGNS[2:4]]
    sheet = {"sheet.jpg": encode_jpeg(specimens.on_sheet(cards, 1)[0])}
    command("import_scans", "heap", write_files(tmp_path / "sheet", sheet))
    command("autolabel", "heap")
    assert Scan.objects.get(state=State.LABELLED).design.code == CODES[3]
    parts = Scan.objects.filter(box__isnull=False, state=State.AUTOMATIC)
    assert sorted(scan.design.code for scan in parts) == sorted(CODES[2:4])


def test_the_bound_waits_for_the_whole_sample_and_counts_corrections(heap, admin, client_of):
    assert admin.post(URL).status_code == 202
    run_jobs()
    standing = admin.get(URL).json()
    assert (standing["automatic"], standing["unknown"], standing["sample"]["waiting"]) == (4, 2, 4)
    annotator, pile = client_of(Role.ANNOTATOR), standing["sample"]["pile"]
    for number in range(4):
        assert admin.get(URL).json()["sample"]["least_right"] is None
        scan = annotator.post(f"/api/v1/datasets/heap/next/?pile={pile}").json()
        given = Scan.objects.get(pk=scan["id"]).design.code if number else CODES[3]
        annotator.put(f"/api/v1/scans/{scan['id']}/label/", {"label": given})
    assert admin.get(URL).json()["sample"]["statement"] == (
        "At least 75% of the 4 automatic labels are right, at 95% confidence."
    )


def test_a_sampled_scan_that_is_gone_counts_as_wrong(heap, admin):
    command("autolabel", "heap")
    gone, *others = Scan.objects.filter(state=State.AUTOMATIC)
    gone.delete()
    for scan in others:
        admin.put(f"/api/v1/scans/{scan.pk}/label/", {"label": scan.design.code})
    assert admin.get(URL).json()["sample"]["least_right"] == 0.75


def test_a_sample_of_another_size_can_be_drawn_and_all_can_be_withdrawn(heap, admin):
    assert "no automatic labels" in admin.post(f"{URL}sample/").json()["detail"]
    command("autolabel", "heap")
    sample = admin.post(f"{URL}sample/", {"size": 2}).json()["sample"]
    assert (sample["size"], sample["population"]) == (2, 4)
    assert admin.delete(URL).json() == {"automatic": 0, "unknown": 2, "sample": None}
    assert set(labels().values()) == {None}


def test_an_empty_catalog_stops_it(dataset):
    assert "catalog is empty" in command("autolabel", "heap", status=3)
