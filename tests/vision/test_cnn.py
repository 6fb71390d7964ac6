"""The parts of the CNN that need neither TensorFlow nor its weights."""

import io
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.vision import cnn
from classifier.vision.cnn import process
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
    assert crop.shape == (128, 192, 3)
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
    assert np.shape(examples) == (12, 128, 192, 3)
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
