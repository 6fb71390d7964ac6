"""`vilas-cnn`: the thesis network, trained from scratch on the checked scans alone."""

from collections.abc import Sequence

import cv2
import numpy as np

from classifier.methods.learning import Example, over_readable
from classifier.methods.network_training import PICTURE_BUDGET, keep, run_training, within
from classifier.methods.networks import Network, NetworkLearner
from classifier.models import ModelVersion
from classifier.vision import cnn
from classifier.vision.cnn.examples import Pictures
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import Decodable, Pixels, Quad, flat_view, whole
from idcurate.core.progress import Progress

NAME = "vilas-cnn"
HEIGHT, WIDTH = 220, 154


class VilasLearner(NetworkLearner):
    description = "The network of Vilàs (2018), trained from scratch on checked scans."
    input_note = (
        "Straighten the document by its corners, and turn it so that its long side runs down."
    )

    def fit(
        self,
        progress: Progress,
        model: ModelVersion,
        training: Sequence[Example],
        validation: Sequence[Example],
        seed: int,
    ) -> None:
        outputs = {each: n for n, each in enumerate(sorted({scan.design for scan in training}))}
        if len(outputs) < 2:
            raise StoppedError(f"{NAME} needs checked scans of two designs or more to train on.")
        model.classes = [(design, "") for design in outputs]
        model.preprocessing, model.backbone = f"straightened-{WIDTH}x{HEIGHT}-1", ""
        known = [scan for scan in validation if scan.design in outputs]
        chosen = {
            "training": within(progress, PICTURE_BUDGET, training, seed),
            "validation": within(progress, PICTURE_BUDGET // 4, known, seed),
        }
        with files.scratch_folder() as scratch:
            for name, scans in chosen.items():
                crops = over_readable(progress, f"Cutting {name} scans out", self._cut, scans)
                Pictures.write(scratch / name, ((crop, outputs[s.design]) for s, crop in crops))
            learned = [(scan.scan, scan.design) for each in chosen.values() for scan in each]
            model.curves = run_training(progress, "vilas.fit", model, scratch, seed, learned)
            keep(model, scratch, "model.keras", "model.onnx")

    def network(self, model: ModelVersion) -> Network:
        runner = cnn.Backbone(files.read(f"{model.folder}/model.onnx"))
        return lambda question, quad: runner.embed([self.crop(question.picture(), quad)])[0]

    def crop(self, picture: Decodable, quad: Quad | None) -> Pixels:
        flat = flat_view(picture, quad or whole(picture.size), 2 * HEIGHT)
        standing = np.rot90(flat) if flat.shape[1] > flat.shape[0] else flat
        return np.asarray(cv2.resize(standing, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))

    def parts(self, model: ModelVersion) -> list[str]:
        return [f"{model.folder}/model.keras"]

    def _cut(self, scan: Example) -> Pixels:
        return self.crop(scan.stored.picture(), scan.quad)
