from types import SimpleNamespace

import pytest

from classifier import calibrating, embedded, suggesting, tasks
from classifier.models import MatcherFit
from classifier.vision import specimens
from idcurate.core.models import Role
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from prado.models import Design, Reference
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

SCANS = "/api/v1/datasets/heap/scans/"


@pytest.fixture
def heap(catalog, dataset, tmp_path):
    shown = [DESIGNS[0], DESIGNS[1], UNLISTED, UNLISTED]
    write_files(tmp_path / "in", {f"{n}.jpg": photo_jpeg(d, n + 1) for n, d in enumerate(shown)})
    command("import_scans", "heap", tmp_path / "in")
    run_jobs()
    return list(Scan.objects.order_by("pk"))


def suggested(client):
    return [scan["suggested"] for scan in client.get(SCANS).json()["results"]]


def test_a_job_suggests_for_new_scans(heap, annotator):
    assert suggested(annotator) == [*CODES[:2], None, None]
    scan = annotator.post("/api/v1/datasets/heap/next/").json()
    best = scan["suggestions"][0]
    assert (best["label"], best["title"]) == (CODES[0], DESIGNS[0].title)
    assert best["probability"] > 0.9
    for url in (scan["image"], scan["straightened"], best["thumbnail"]):
        assert Picture(annotator.get(url).content).size[0] >= 600
    assert len(annotator.get(SCANS, {"suggested": CODES[1]}).json()["results"]) == 1


def test_current_suggestions_are_kept_and_a_new_design_refreshes_them(heap, annotator, tmp_path):
    assert command("suggest", "heap") == [
        {"suggested": 0, "unknown": 0, "unchanged": 4, "failed": []}
    ]
    annotator.put(f"/api/v1/scans/{heap[2].pk}/label/", {"label": "noprado"})
    reference = encode_jpeg(specimens.reference_picture(UNLISTED, UNLISTED.sides[0]))
    command("import_catalog", write_files(tmp_path / "new", {"new.jpg": reference}))
    run_jobs()
    assert suggested(annotator) == [*CODES[:2], "new", "new"]
    assert str(Scan.objects.get(pk=heap[2].pk).label) == "noprado"


def test_a_lost_file_is_reported_and_the_rest_goes_on(catalog, store, tmp_path):
    write_files(tmp_path, {f"{n}.jpg": photo_jpeg(DESIGNS[0], n) for n in (1, 2)})
    command("import_scans", "heap", tmp_path)
    (store / Scan.objects.order_by("pk").first().source.file).unlink()
    [result] = command("suggest", "heap", status=1)
    assert (result["suggested"], result["failed"][0]["file"]) == (1, f"{tmp_path}/1.jpg")


def test_a_promoted_scan_serves_its_own_dataset_only(
    heap, client_of, store, tmp_path, django_capture_on_commit_callbacks
):
    reviewer, scan = client_of(Role.REVIEWER), f"/api/v1/scans/{heap[2].pk}/"
    Design.objects.create(code="new")
    assert reviewer.put(f"{scan}reference/").status_code == 400
    reviewer.put(f"{scan}label/", {"label": "new"})
    reviewer.patch(scan, {"quad": photo(UNLISTED, 3).quad}, format="json")
    assert reviewer.put(f"{scan}reference/").json()["promoted"]
    run_jobs()
    assert suggested(reviewer)[3] == "new"

    other_holder = tmp_path / "in" / "3.jpg"
    command("import_scans", "elsewhere", other_holder)
    for options, label in [
        (["--dataset", "heap"], "new"),
        (["--dataset", "elsewhere"], None),
        ([], None),
    ]:
        assert command("identify", other_holder, *options)[0]["label"] == label
    private = Reference.objects.get(design__code="new")
    assert reviewer.get(f"/api/v1/references/{private.pk}/image/").status_code == 404

    with django_capture_on_commit_callbacks(execute=True):
        assert not reviewer.put(f"{scan}label/", {"label": "noprado"}).json()["promoted"]
        assert (store / private.file).exists()  # the change could still be rolled back
    run_jobs()
    assert suggested(reviewer)[3] is None
    assert not list(store.rglob("*.reference*"))


def test_each_document_on_a_sheet_becomes_a_scan_and_pairing_is_offered(
    catalog, annotator, tmp_path
):
    cards = [specimens.render(design, design.sides[0], 1) for design in DESIGNS[:2]]
    write_files(tmp_path, {"sheet.jpg": encode_jpeg(specimens.on_sheet(cards, 1)[0])})
    command("import_scans", "heap", tmp_path)
    command("suggest", "heap")
    assert sorted(suggested(annotator)) == sorted(CODES[:2])
    first, second = annotator.get(SCANS).json()["results"]
    assert [(each["id"], each["paired"]) for each in first["partners"]] == [(second["id"], False)]
    pairing = f"/api/v1/scans/{first['id']}/pair/"
    assert annotator.put(pairing, {"scan": second["id"]}).json()["partners"][0]["paired"]
    assert not annotator.delete(pairing).json()["partners"][0]["paired"]
    write_files(tmp_path, {"labels.csv": f"file,label\nsheet.jpg,{CODES[0]}\n"})
    [again] = command(
        "import_scans", "heap", tmp_path, "--labels", tmp_path / "labels.csv", status=1
    )
    assert (again["added"], again["labelled"]) == (0, 0)
    assert "several documents" in again["failed"][0]["reason"]


def test_probabilities_are_fitted_again_when_checked_labels_double(
    heap, dataset, annotator, monkeypatch
):
    monkeypatch.setattr(calibrating, "FEWEST_LABELS", 2)
    fitted = []
    for scan, label in zip(heap, [*CODES[:2], "noprado", "noprado"], strict=True):
        annotator.put(f"/api/v1/scans/{scan.pk}/label/", {"label": label})
        fitted.append(calibrating.recalibrate(dataset))
    assert fitted == [0, 2, 0, 4]
    assert MatcherFit.objects.get().dataset == dataset


def test_a_scan_that_moves_away_during_a_job_gets_none_of_its_answers(heap, dataset):
    moved, other = Scan.objects.filter(pk=heap[0].pk), Dataset.objects.create(name="other")

    class Moving(Progress):
        def update(self, step, done, total):
            if step == "Suggesting" and not done:
                moved.update(dataset=other, suggested_by="")

    Scan.objects.update(suggested_version="")
    assert suggesting.suggest(Moving(), dataset)["suggested"] == 3
    assert moved.get().suggested_by == ""


def test_extracting_features_goes_on_past_a_lost_file(heap, dataset, store, monkeypatch):
    pixels = SimpleNamespace(of_stored=lambda scan: scan.stored.picture().gray(8), of_reference=id)
    for module in (tasks, embedded):
        monkeypatch.setattr(module, "prepare_backbone", str)
        monkeypatch.setattr(module, "Embedder", lambda _: pixels)
    (store / heap[0].source.file).unlink()
    assert tasks.extract_features(Progress(), dataset.pk)["embedded"] == 3
