"""`cnn`: a pretrained backbone, and a head fitted to the catalog and a dataset's checked scans."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from classifier.embeddings import Embedder, prepare_backbone
from classifier.methods import cnn_examples, cnn_tuning, vilas_cnn
from classifier.methods.base import Method, Question
from classifier.methods.cnn_examples import Sample, stacked
from classifier.methods.learning import Example, Learner, references_to_learn
from classifier.methods.network_training import PICTURE_BUDGET, keep, run_training, within
from classifier.methods.networks import Network, NetworkLearner
from classifier.models import ModelVersion
from classifier.vision import cnn
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import Decodable, Pixels, Quad
from idcurate.core.progress import Epoch, Progress
from labeler.models import Dataset

NAME = "cnn"


class CnnLearner(NetworkLearner):
    description = (
        "A frozen, pretrained backbone, and a head fitted to examples made up from the catalog's "
        "references and to checked scans."
    )
    input_note = "Straighten the document by its corners, with its long side across."
    # The most scans that it trains on, which bounds its memory.
    budget = 40_000

    def fit(
        self,
        progress: Progress,
        model: ModelVersion,
        training: Sequence[Example],
        validation: Sequence[Example],
        seed: int,
    ) -> None:
        references = list(references_to_learn(model.dataset).order_by("pk"))
        if len({each.design_id for each in references} | {each.design for each in training}) < 2:
            raise StoppedError("Training needs a catalog of two designs or more.")
        model.backbone, model.preprocessing = prepare_backbone(progress), cnn.PREPROCESSING
        embedder = Embedder(model.backbone)
        training = within(progress, self.budget, training, seed)
        validation = within(progress, self.budget // 4, validation, seed)
        made_up = cnn_examples.of_references(progress, embedder, references)
        taught = made_up + cnn_examples.of_scans(progress, embedder, training)
        judged = cnn_examples.of_scans(progress, embedder, validation)
        model.classes = sorted({sample.kind for sample in taught})
        with files.scratch_folder() as scratch:
            self.learn(progress, model, scratch, taught, judged, seed)

    def learn(
        self,
        progress: Progress,
        model: ModelVersion,
        scratch: Path,
        taught: list[Sample],
        judged: list[Sample],
        seed: int,
    ) -> None:
        model.curves = fit_head(progress, model, scratch, taught, judged, seed)
        keep(model, scratch, "head.npz")

    def network(self, model: ModelVersion) -> Network:
        if model.preprocessing != cnn.PREPROCESSING:
            raise StoppedError(f"{model} takes pictures of another kind. Train it again.")
        head = cnn.Head.from_bytes(files.read(f"{model.folder}/head.npz"))
        return headed(Embedder(model.backbone), head)

    def crop(self, picture: Decodable, quad: Quad | None) -> Pixels:
        return cnn.crop(picture, quad)

    def parts(self, model: ModelVersion) -> list[str]:
        return [f"{model.backbone}/backbone.keras", f"{model.folder}/head.npz"]


class TunedLearner(CnnLearner):
    """Its versions are those of `cnn`, so one takes over only if tuning did no harm."""

    makes = NAME
    description = (
        "A pretrained backbone, fine-tuned with its head on examples made up from the catalog's "
        "references and on checked scans."
    )
    budget = PICTURE_BUDGET

    def learn(
        self,
        progress: Progress,
        model: ModelVersion,
        scratch: Path,
        taught: list[Sample],
        judged: list[Sample],
        seed: int,
    ) -> None:
        taught, judged = cnn_tuning.tune(progress, model, scratch, taught, judged, seed)
        progress.log("Fitting the head to the tuned backbone.")
        fit_head(progress, model, scratch, taught, judged, seed)
        progress.plot(model.curves)
        keep(model, scratch, "backbone.keras", "backbone.onnx", "head.npz")
        model.backbone = model.folder


def headed(embedder: Embedder, head: cnn.Head) -> Network:
    def outputs(question: Question, quad: Quad | None) -> NDArray[np.float32]:
        return head.probabilities(embedder.of_scan(question.picture, quad, question.cache)).ravel()

    return outputs


def fit_head(
    progress: Progress,
    model: ModelVersion,
    scratch: Path,
    taught: list[Sample],
    judged: list[Sample],
    seed: int,
) -> list[Epoch]:
    digest = hashlib.sha256()
    for name, samples in (("training", taught), ("validation", judged)):
        examples = stacked(samples, model.classes)
        examples.save(scratch / f"{name}.npz")
        digest.update(examples.embeddings.ravel().data)
        digest.update(examples.classes.data)
    return run_training(progress, "learning.fit_head", model, scratch, seed, digest.hexdigest())


_cnn, _vilas = CnnLearner(), vilas_cnn.VilasLearner()
load = partial(_cnn.active, NAME)
METHODS: dict[str, Callable[[Dataset | None], Method]] = {
    NAME: load,
    vilas_cnn.NAME: partial(_vilas.active, vilas_cnn.NAME),
}
LEARNERS: dict[str, Learner] = {NAME: _cnn, "cnn-tuned": TunedLearner(), vilas_cnn.NAME: _vilas}
