import sys

from classifier.models import ModelVersion
from labeler.models import Scan, SnapshotItem
from prado.models import Design, Reference
from tests.support import CODES, DESIGNS, command, photo_jpeg, run_jobs, write_files


def test_training_from_labels_to_suggestions_and_back_again(catalog, admin, tmp_path):
    labelled = {f"{d.code}/{n}.jpg": photo_jpeg(d, n) for d in DESIGNS[:2] for n in range(1, 6)}
    command("import_scans", "heap", write_files(tmp_path / "in", labelled), "--labels-from-folders")
    unseen = {f"{n}.jpg": photo_jpeg(design, 20 + n) for n, design in enumerate(DESIGNS)}
    command("import_scans", "heap", write_files(tmp_path / "unseen", unseen))
    had_tensorflow = "tensorflow" in sys.modules

    [first] = command("train", "heap")
    assert (first["version"], first["active"], first["accuracy"]) == (1, True, 1.0)
    assert (ModelVersion.objects.get().trained_on, first["tested_on"]) == (6, 2)
    assert ("tensorflow" in sys.modules) == had_tensorflow
    lines = command("identify", tmp_path / "unseen", "--dataset", "heap", "--method", "cnn")
    assert [line["label"] for line in lines] == CODES
    scan = admin.post("/api/v1/datasets/heap/next/").json()
    answers = {name: each["candidates"][0]["label"] for name, each in scan["methods"].items()}
    assert answers == dict.fromkeys(["matcher", "cnn", "mix"], CODES[0])

    # Swapping two designs in all that it learns from makes a model that fails validation.
    swap = dict(zip(CODES[:2], reversed(CODES[:2]), strict=True))
    for item in SnapshotItem.objects.filter(split="train"):
        admin.put(f"/api/v1/scans/{item.scan_id}/label/", {"label": swap[item.design.code]})
    for reference in list(Reference.objects.filter(design__code__in=swap)):
        reference.origin = Design.objects.get(code=swap[reference.design.code])
        reference.save()
    [second] = command("train", "heap")
    assert (second["version"], second["active"]) == (2, False)

    before = Scan.objects.first().suggested_version
    assert (
        admin.post(f"/api/v1/models/{ModelVersion.objects.get(version=2).pk}/activate/").status_code
        == 202
    )
    run_jobs()
    models = admin.get("/api/v1/datasets/heap/models/").json()["results"]
    assert [model["active"] for model in models] == [False, True]
    assert Scan.objects.first().suggested_version != before


def test_without_weights_training_stops_and_the_matcher_goes_on(catalog, admin, settings, tmp_path):
    settings.CNN_WEIGHTS = str(tmp_path / "no weights")
    command("import_scans", "heap", write_files(tmp_path, {"a.jpg": photo_jpeg(DESIGNS[0], 1)}))
    assert "weights" in command("train", "heap", status=3)
    job = admin.post("/api/v1/datasets/heap/jobs/", {"kind": "extract_features"}).json()
    run_jobs()
    assert "No embeddings" in admin.get(f"/api/v1/jobs/{job['id']}/").json()["log"]
    assert Scan.objects.get().suggested.code == CODES[0]
