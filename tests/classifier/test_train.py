"""The real networks, from labels to suggestions, downloads and a look inside."""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from classifier.methods import LEARNERS
from classifier.models import ModelVersion
from classifier.versions.training import train
from idcurate.core.models import Job
from idcurate.core.pictures import Picture
from idcurate.core.progress import Progress
from labeler.models import Scan
from tests import backbone
from tests.support import CODES, DESIGNS, command, photo_jpeg, run_jobs, write_files

pytestmark = pytest.mark.slow
OUTSIDE = """
import json, sys, keras, keras_hub, numpy, onnxruntime
crops = numpy.load("crops.npy").astype("float32")
session = onnxruntime.InferenceSession("model.onnx")
by_onnx = session.run(None, {session.get_inputs()[0].name: crops})[0]
by_keras = keras.saving.load_model("model.keras")(crops)
assert "classifier" not in sys.modules
numpy.save("answers.npy", [by_onnx, by_keras])
"""


@pytest.fixture
def unseen(catalog, admin, store, tmp_path):
    """A photo of each design. The dataset has those, and checked scans of three designs."""
    backbone.copy_into(store)
    labelled = {f"{d.code}/{n}.jpg": photo_jpeg(d, n) for d in DESIGNS[:2] for n in range(1, 6)}
    labelled[f"{CODES[2]}/alone.jpg"] = photo_jpeg(DESIGNS[2], 1)
    command("import_scans", "heap", write_files(tmp_path / "in", labelled), "--labels-from-folders")
    photos = {f"{n}.jpg": photo_jpeg(design, 20 + n) for n, design in enumerate(DESIGNS)}
    command("import_scans", "heap", write_files(tmp_path / "unseen", photos))
    return tmp_path / "unseen"


def identified(folder, method):
    return command("identify", folder, "--dataset", "heap", "--method", method)


def assert_the_same_outside(archive, method, lines, folder):
    """Plain Keras and plain ONNX Runtime give each design the probability that `identify` does."""
    zipfile.ZipFile(archive).extractall(folder)
    cut = LEARNERS[method].crop
    crops = [cut(Picture(Path(line["file"]).read_bytes()), line["quad"]) for line in lines]
    np.save(folder / "crops.npy", crops)
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1", "NVIDIA_TF32_OVERRIDE": "0"}
    subprocess.run([sys.executable, "-I", "-c", OUTSIDE], cwd=folder, env=environment, check=True)
    labels = np.array([each["label"] for each in json.loads((folder / "classes.json").read_text())])
    for answers in np.load(folder / "answers.npy"):
        for answer, line in zip(answers, lines, strict=True):
            ours = {each["label"]: each["probability"] for each in line["candidates"]}
            theirs = {label: answer[labels == label].sum() for label in ours}
            assert theirs == pytest.approx(ours, abs=0.005)
    card = (folder / "README.md").read_text()
    assert f"(pictures, {', '.join(map(str, crops[0].shape))})" in card
    assert "On 2 test scans of 2 designs" in card


def test_the_cnn_from_labels_to_suggestions_and_a_download(unseen, admin, tmp_path):
    had_tensorflow = "tensorflow" in sys.modules
    [first] = command("train", "heap")
    assert (first["version"], first["active"], first["accuracy"]) == (1, True, 1.0)
    assert (ModelVersion.objects.get().trained_on, first["tested_on"]) == (7, 2)
    lines = identified(unseen, "cnn")
    assert [line["label"] for line in lines] == CODES
    scan = admin.post("/api/v1/datasets/heap/next/").json()
    answers = {
        scan["methods"][name]["candidates"][0]["label"] for name in ("matcher", "cnn", "mix")
    }
    assert answers == {CODES[0]}

    address = f"/api/v1/models/{first['model']}/"
    model = admin.get(address).json()
    assert model["curves"][1].keys() > {"loss", "accuracy", "validation_loss"}
    # The labels had no side, and no class without one was needed.
    sides = {each["label"]: each["sides"] for each in model["classes"]}
    assert sides == {design.code: list(design.sides) for design in DESIGNS}

    assert admin.get(f"{address}download/").status_code == 409
    admin.post(f"{address}download/")
    run_jobs()
    archive = io.BytesIO(admin.get(admin.get(address).json()["download"]).getvalue())
    assert_the_same_outside(archive, "cnn", lines, tmp_path / "outside")
    assert ("tensorflow" in sys.modules) == had_tensorflow


def test_fine_tuning_makes_a_version_of_the_cnn_with_its_own_backbone(unseen, store, capsys):
    [tuned] = command("train", "heap", "--method", "cnn-tuned", "--epochs", 1)
    model = ModelVersion.objects.get(method="cnn", active=True)
    assert tuned["accuracy"] == 1.0
    # The backbone's layers are what it trains, and not the head's millions of weights.
    weights = re.search(r"Training ([\d,]+) weights", capsys.readouterr().err)[1]
    assert 10_000 < int(weights.replace(",", "")) < 1_000_000
    assert model.curves[1]["loss"] > 0
    assert (store / model.backbone / "backbone.onnx").is_relative_to(store / model.dataset.folder)
    assert [line["label"] for line in identified(unseen, "cnn")] == CODES


def test_the_thesis_network_resumes_answers_and_shows_its_layers(
    unseen, admin, dataset, store, tmp_path
):
    class CtrlC(Progress):
        def plot(self, epochs):
            if len(epochs) == 2:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(CtrlC(), dataset, "vilas-cnn")
    admin.post("/api/v1/datasets/heap/models/", {"method": "vilas-cnn", "epochs": 2})
    run_jobs()
    job = Job.objects.get(kind="train")
    assert "Resuming after epoch" in job.log
    assert "Epoch 1:" not in job.log
    assert [epoch["epoch"] for epoch in job.curves] == [0, 1, 2]
    assert not list(store.rglob("checkpoints"))

    lines = identified(unseen, "vilas-cnn")
    command("export_model", "heap", tmp_path / "model.zip", "--method", "vilas-cnn")
    assert_the_same_outside(tmp_path / "model.zip", "vilas-cnn", lines, tmp_path / "outside")

    address = f"/api/v1/models/{job.result['model']}/scans/{Scan.objects.last().pk}/"
    answer = admin.get(address).json()
    assert answer["probability"] == pytest.approx(lines[-1]["probability"], abs=0.005)
    assert answer["layers"] is None
    admin.post(address)
    run_jobs()
    layers = admin.get(address).json()["layers"]
    assert [layer["height"] for layer in layers] == [218, 216, 108, 106, 53, 51, 25]
    for asked in ({}, {"layer": "conv2d_1"}):
        picture = Image.open(io.BytesIO(admin.get(f"{address}picture/", asked).content))
        assert np.std(picture.convert("L")) > 5
    assert admin.get(f"{address}picture/", {"layer": "conv2d_1", "filter": 65}).status_code == 400
    assert admin.get(f"{address}picture/", {"layer": "conv2d_1", "filter": 64}).status_code == 200


def test_the_thesis_network_needs_checked_scans(catalog, dataset):
    assert "needs checked scans" in command("train", "heap", "--method", "vilas-cnn", status=3)


def test_without_weights_training_stops_and_the_matcher_goes_on(catalog, admin, settings, tmp_path):
    settings.CNN_WEIGHTS = str(tmp_path / "no weights")
    command("import_scans", "heap", write_files(tmp_path, {"a.jpg": photo_jpeg(DESIGNS[0], 1)}))
    assert "weights" in command("train", "heap", status=3)
    job = admin.post("/api/v1/datasets/heap/jobs/", {"kind": "extract_features"}).json()
    run_jobs()
    assert "No embeddings" in admin.get(f"/api/v1/jobs/{job['id']}/").json()["log"]
    assert Scan.objects.get().suggested.code == CODES[0]
