"""The parts of the CNN that need neither TensorFlow nor its weights."""

import io
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.vision import cnn
from classifier.vision.cnn import process
from classifier.vision.cnn.examples import MIN_SCANS_PER_CLASS
from classifier.vision.cnn.head import discriminant_head
from classifier.vision.specimens import make_designs, photograph, reference_picture
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import whole
from idcurate.core.pictures import Picture, encode_jpeg

WIDTH = 120
seeds = st.integers(0, 2**32)
class_sizes = st.lists(st.integers(0, 9), min_size=1, max_size=12).filter(any)
some = settings(derandomize=True, max_examples=30, deadline=None, database=None)
REFERENCE = reference_picture(make_designs(1)[0], "recto")


def clusters(seed, sizes, draw=0):
    """Examples about class centres that the seed fixes. Another draw has other noise."""
    centres = np.random.default_rng(seed).normal(size=(len(sizes), WIDTH))
    classes = np.repeat(np.arange(len(sizes)), sizes)
    rng = np.random.default_rng([seed, draw, 1])
    embeddings = centres[classes] + rng.normal(0, 0.3, (len(classes), WIDTH))
    return cnn.Examples(embeddings.astype(np.float16), classes, rng.random(len(classes)) < 0.5)


def crop_of(pixels, quad=None):
    picture = Picture(encode_jpeg(pixels))
    return cnn.crop(picture, quad or whole(picture.size))


def distance(first, second):
    return cv2.absdiff(first, second).mean()


def test_importing_it_loads_no_runtime():
    code = "import sys, classifier.vision.cnn; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=process.PACKAGE_ROOT)
    assert not {"tensorflow", "keras", "onnxruntime", "django"} & set(loaded.decode().split())


def test_a_crop_of_a_photo_looks_like_the_reference():
    photo = photograph(REFERENCE, 3, (800, 600), any_rotation=True)
    crop, flat = crop_of(photo.pixels, photo.quad), crop_of(REFERENCE)
    assert crop.shape == (160, 256, 3)
    assert np.corrcoef(crop.ravel(), flat.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("quarter_turns", [1, 3])
def test_a_tall_document_is_laid_on_its_side(quarter_turns):
    crop, flat = crop_of(np.rot90(REFERENCE, quarter_turns)), crop_of(REFERENCE)
    assert min(distance(crop, flat), distance(crop[::-1, ::-1], flat)) < 8


@settings(some, max_examples=6)
@given(seeds, st.integers(1, 900), st.integers(1, 900))
def test_a_reference_of_any_shape_gives_the_same_varied_examples_each_time(seed, width, height):
    picture = Picture(encode_jpeg(cv2.resize(REFERENCE, (width, height))))
    examples = cnn.reference_examples(picture, seed)
    assert np.shape(examples) == (12, 160, 256, 3)
    assert len({example.tobytes() for example in examples}) == 12
    assert np.array_equal(examples, cnn.reference_examples(picture, seed))


@some
@given(seeds, class_sizes)
def test_the_head_knows_each_class_it_has_seen_even_once_and_no_stranger(seed, sizes):
    head = discriminant_head(clusters(seed, sizes), len(sizes))
    fresh = clusters(seed, sizes, draw=1)
    probabilities = head.probabilities(fresh.embeddings)
    assert np.all(probabilities[np.arange(len(fresh)), fresh.classes] > 0.5)
    assert np.all(probabilities.sum(axis=1) <= 1)
    strangers = clusters(seed + 1, [1] * 5).embeddings
    assert head.probabilities(np.vstack([strangers, np.zeros(WIDTH)])).max() < 0.5


def test_classes_that_look_the_same_share_the_probability():
    once = clusters(0, [6, 6, 6])
    twice = once[np.r_[0:18, 0:6]]
    twice.classes[18:] = 3
    probabilities = discriminant_head(twice, 4).probabilities(once.embeddings[:1])
    assert probabilities[0] == pytest.approx([0.5, 0, 0, 0.5], abs=0.01)


def test_a_stored_head_answers_the_same():
    examples = clusters(0, [3, 1, 0, 5])
    head = discriminant_head(examples, 4)
    stored = cnn.Head.from_bytes(head.to_bytes())
    assert stored.probabilities(examples.embeddings) == pytest.approx(
        head.probabilities(examples.embeddings), abs=1e-6
    )


def test_a_head_of_another_format_is_refused():
    buffer = io.BytesIO()
    np.savez(buffer, format=0)
    with pytest.raises(StoppedError, match="another version"):
        cnn.Head.from_bytes(buffer.getvalue())


@pytest.mark.parametrize("length", [0, 3, 2000])
def test_a_head_that_was_cut_off_is_refused(length):
    with pytest.raises(StoppedError, match="damaged"):
        cnn.Head.from_bytes(discriminant_head(clusters(0, [2, 2]), 2).to_bytes()[:length])


@some
@given(seeds, st.lists(st.integers(1, 300), min_size=1, max_size=5), st.integers(1, 400))
def test_thinning_keeps_made_up_examples_and_rare_classes_within_the_budget(seed, sizes, budget):
    examples = clusters(seed, sizes)
    thinned = examples.thinned(seed, budget)
    before, after = (
        np.bincount(each.classes[~each.made_up], minlength=len(sizes))
        for each in (examples, thinned)
    )
    assert thinned.made_up.sum() == examples.made_up.sum()
    assert np.all(after >= np.minimum(before, MIN_SCANS_PER_CLASS))
    assert after.sum() <= max(budget, MIN_SCANS_PER_CLASS * len(sizes))


@pytest.fixture
def fit_with_child(monkeypatch, tmp_path):
    """Runs `fit` with a few lines of Python in place of the training process."""

    def run(code, report=print, progress=print):
        monkeypatch.setattr(process, "CHILD", [sys.executable, "-c", code])
        monkeypatch.setattr(process, "QUIET_SECONDS", 0.01)
        examples = clusters(0, [2, 2])
        cnn.fit(examples, examples[:0], 2, tmp_path, 0, report, progress)

    return run


def test_cancelling_kills_a_silent_child_and_leaves_no_embeddings(fit_with_child, tmp_path):
    reports = []

    def cancel_once_started(done, total):
        if reports:
            raise InterruptedError

    code = "import os, sys; print('{\"report\": %d}' % os.getpid(), flush=True); sys.stdin.read()"
    with pytest.raises(InterruptedError):
        fit_with_child(code, reports.append, cancel_once_started)
    with pytest.raises(ProcessLookupError):
        os.kill(reports[0], 0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise ImportError('no such library')", "exit status 1.*no such library"),
        ("import signal; signal.raise_signal(signal.SIGKILL)", "lack of memory"),
    ],
)
def test_a_crashed_child_stops_the_work_with_its_cause(fit_with_child, code, cause):
    with pytest.raises(StoppedError, match=cause):
        fit_with_child(code)


def test_training_on_nothing_is_refused(tmp_path):
    nothing = clusters(0, [1])[:0]
    with pytest.raises(StoppedError, match="nothing to train on"):
        cnn.fit(nothing, nothing, 1, tmp_path, 0, print, print)


def test_a_missing_folder_of_weights_is_named(tmp_path):
    with pytest.raises(StoppedError, match=r"no folder of pretrained weights at .*absent"):
        cnn.export_backbone(str(tmp_path / "absent"), tmp_path, print)
