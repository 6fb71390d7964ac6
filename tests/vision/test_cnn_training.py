"""The real backbone, with a head that has seen references alone."""

from types import SimpleNamespace

import numpy as np
import pytest

from classifier.vision import cnn
from classifier.vision.cnn.head import discriminant_head
from classifier.vision.specimens import (
    make_designs,
    not_a_document,
    photograph,
    reference_picture,
    render,
)
from idcurate.core.geometry import whole
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import Picture, encode_jpeg
from tests.backbone import exported

SIDES = [(d, side) for d in make_designs(14) if d.version == 1 for side in d.sides]
KNOWN, UNKNOWN = SIDES[:10], SIDES[10:]
CLASS_COUNT = len(KNOWN) + 1  # the last has no example


def photo_crops(sides, holder):
    photos = (
        photograph(render(design, side, holder), 100 * holder + place, (800, 600))
        for place, (design, side) in enumerate(sides)
    )
    return [cnn.crop(Picture(encode_jpeg(photo.pixels)), photo.quad) for photo in photos]


@pytest.fixture(scope="module")
def trained():
    backbone = cnn.Backbone((exported() / "backbone.onnx").read_bytes())
    references = [Picture(encode_jpeg(reference_picture(*side))) for side in KNOWN]
    made_up = [backbone.embed(cnn.reference_examples(picture, 0)) for picture in references]
    classes = np.repeat(range(len(KNOWN)), [len(rows) for rows in made_up])
    training = cnn.Examples(np.vstack(made_up).astype(np.float16), classes, classes >= 0)
    head = discriminant_head(training, CLASS_COUNT)
    return SimpleNamespace(
        backbone=backbone,
        answer=lambda crops: head.probabilities(backbone.embed(crops)),
        crops=photo_crops(KNOWN, 2),
    )


def test_references_alone_teach_it_photos_of_other_holders(trained):
    probabilities = trained.answer(trained.crops)
    assert probabilities.shape == (len(KNOWN), CLASS_COUNT)
    assert probabilities.diagonal().min() > 0.5


def test_unseen_designs_and_other_pictures_are_unknown(trained):
    others = [Picture(encode_jpeg(not_a_document(seed))) for seed in range(4)]
    crops = photo_crops(UNKNOWN, 1) + [cnn.crop(other, whole(other.size)) for other in others]
    assert trained.answer(crops).max() < 0.5


def test_a_crop_upside_down_has_the_same_embedding(trained):
    upright, turned = trained.backbone.embed([trained.crops[0], trained.crops[0][::-1, ::-1]])
    assert turned == pytest.approx(upright, abs=1e-5)


def test_the_backbone_works_after_a_fork(trained):
    here = trained.backbone.embed(trained.crops)
    forked = parallel_map(lambda crop: trained.backbone.embed([crop]), trained.crops)
    assert np.array_equal(np.vstack(list(forked)), here)
