"""One test for every registered method, through train, suggest, identify and evaluate."""

from functools import cache

import h5py
import numpy as np
import pytest
from PIL import Image

from classifier.methods import LEARNERS, METHODS
from classifier.methods.papers import views
from classifier.models import ModelVersion
from classifier.vision import specimens
from classifier.vision.papers import descriptors, encodings, networks
from idcurate.core import files
from idcurate.core.pictures import encode_jpeg
from labeler.models import Suggestion
from tests import backbone
from tests.support import DESIGNS, command, saved, write_files

pytestmark = pytest.mark.slow
TWO = DESIGNS[:2]
CODES = [design.code for design in TWO]
SIDE = 64


def kin_of(name):
    """Methods that share costly work share a data folder."""
    if name.startswith(tuple(networks.LAYERS)):
        return name.partition("-")[0]
    return "cnn" if name in ("cnn", "mix", "vilas-cnn") else "others"


@cache
def scan(design, holder):
    """Nearly filling the frame, so that even the weakest method can be expected to be right."""
    document = specimens.render(design, design.sides[0], holder)
    photo = specimens.photograph(document, 1, (640, 480), fill=(0.9, 0.9))
    return encode_jpeg(photo.pixels)


def write_random_vgg19(path):
    """In the layout of the file that Keras publishes."""
    widths = [3, *[64] * 2, *[128] * 2, *[256] * 4, *[512] * 8]
    shapes = [(3, 3, *pair) for pair in zip(widths, widths[1:], strict=False)]  # noqa: RUF007
    shapes += [(512 * (SIDE // 32) ** 2, 4096), (4096, 4096), (4096, 1000)]
    rng, weights = np.random.default_rng(0), []
    with h5py.File(path, "w") as file:
        file.attrs["layer_names"] = [f"layer{number}" for number in range(len(shapes))]
        for number, shape in enumerate(shapes):
            spread = np.float32((24 / np.prod(shape[:-1])) ** 0.5)
            layer = file.create_group(f"layer{number}")
            layer.attrs["weight_names"] = ["W", "b"]
            layer["W"] = (rng.random(shape, np.float32) - 0.5) * spread
            layer["b"] = rng.random(shape[-1], np.float32)
            weights.append((layer["W"][:], layer["b"][:]))
    return weights


def vgg19_by_formula(weights, square):
    maps = square[..., ::-1] - np.float32([103.939, 116.779, 123.68])
    for number, (kernel, bias) in enumerate(weights[:16], 1):
        padded = np.pad(maps, [(1, 1), (1, 1), (0, 0)])
        patches = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))
        maps = last = np.maximum(np.tensordot(patches, kernel, [(3, 4, 2), (0, 1, 2)]) + bias, 0)
        if number in (2, 4, 8, 12, 16):
            maps = maps.reshape(len(maps) // 2, 2, len(maps) // 2, 2, -1).max(axis=(1, 3))
    fc6 = np.maximum(maps.ravel() @ weights[16][0] + weights[16][1], 0)
    fc7 = np.maximum(fc6 @ weights[17][0] + weights[17][1], 0)
    return {"avg": last.mean(axis=(0, 1)), "max": last.max(axis=(0, 1)), "fc6": fc6, "fc7": fc7}


@pytest.fixture
def folders(store, tmp_path, monkeypatch, without_forks):
    # Smaller and without forks, or so many methods would take minutes.
    monkeypatch.setattr(networks, "SIDE", SIDE)
    monkeypatch.setattr(descriptors, "DETECTED_SIDE", 300)
    monkeypatch.setattr(descriptors, "DENSE_SIDES", (200,))
    monkeypatch.setattr(encodings, "ROUNDS", 1)
    monkeypatch.setattr(encodings, "MIXTURE_ROUNDS", 1)
    monkeypatch.setattr(encodings.Encoding, "sample_size", 2000)
    references = {
        f"{each.code}_{each.sides[0]}.jpg": encode_jpeg(
            specimens.reference_picture(each, each.sides[0])
        )
        for each in TWO
    }
    command("import_catalog", write_files(tmp_path / "catalog", references))
    for name, holders in {"heap": (1, 2, 3), "unseen": (9,)}.items():
        scans = {f"{d.code}/{n}.jpg": scan(d, n + 10 * TWO.index(d)) for d in TWO for n in holders}
        command("import_scans", name, write_files(tmp_path / name, scans), "--labels-from-folders")
    write_files(tmp_path, {"blank.png": saved(Image.new("RGB", (300, 2), "white"), "PNG")})
    return tmp_path


@pytest.mark.parametrize("kin", sorted({kin_of(name) for name in METHODS}))
def test_every_registered_method(kin, folders, store, settings, subtests):
    names = sorted(name for name in METHODS if kin_of(name) == kin)
    if kin == "cnn":
        backbone.copy_into(store)
    if kin == "vgg19":
        settings.PAPER_WEIGHTS = str(folders)
        weights = write_random_vgg19(folders / views.VGG19_FILE)
    # Random weights know nothing, and the thesis network learns nothing from two scans.
    able = [name for name in names if not name.startswith(("vgg19", "vilas-cnn"))]

    evaluated = command("evaluate", "heap", "--test-on", "unseen", "--method", ",".join(names))
    assert not ModelVersion.objects.exists()
    for name, line in zip(names, evaluated, strict=True):
        with subtests.test(name):
            assert line["method"] == name
            assert all(0 <= line[key] <= 1 for key in ("accuracy", "class_accuracy", "map"))
            assert line["ms_per_scan"] > 0
            assert name not in able or line["top1"] == 1
            check_commands(name, folders, name in able)

    if kin == "vgg19":
        square = np.random.default_rng(1).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
        folder = files.local_path(ModelVersion.objects.first().backbone)
        found = networks.Network("vgg19", folder).features([square])
        for layer, expected in vgg19_by_formula(weights, square).items():
            assert found[layer][0] == pytest.approx(expected, abs=float(expected.max()) / 1000)


def check_commands(name, folders, is_able):
    method = ("--method", name)
    if name in LEARNERS:
        assert "Train" in command("suggest", "heap", *method, status=3)
        assert command("train", "heap", *method, "--epochs", 2)[0]["active"]

    pictures = (folders / "unseen", folders / "blank.png")
    *lines, blank = command("identify", *pictures, "--dataset", "heap", *method, "--top", 2)
    for line in lines:
        shares = [each["probability"] for each in line["candidates"]]
        assert shares == sorted(shares, reverse=True)
        assert all(0 <= share <= 1 for share in shares)
        assert line["quad"] is None or np.shape(line["quad"]) == (4, 2)
        assert not is_able or line["candidates"][0]["label"] in line["file"]
    assert blank["label"] in (None, *CODES)

    command("suggest", "heap", *method)
    assert Suggestion.objects.filter(method=name).count() == 6
