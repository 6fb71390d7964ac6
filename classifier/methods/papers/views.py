"""The ways in which the papers' learners see a picture."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage

from classifier.methods.base import version_of
from classifier.methods.papers.subjects import FORMAT, Subject
from classifier.vision import cnn
from classifier.vision.cnn.process import ON_CPU, run_task
from classifier.vision.papers import networks
from classifier.vision.papers.arrays import Array, Arrays, Floats, unit
from idcurate.core import files, locks
from idcurate.core.errors import StoppedError
from idcurate.core.geometry import Decodable, Pixels
from idcurate.core.progress import Progress

PUBLIC_WEIGHTS = {
    "resnet18": "hf://timm/resnet18.a1_in1k",
    "resnet50": "hf://timm/resnet50.a1_in1k",
    "vgg19": "imagenet",
}
# In IDCURATE_PAPER_WEIGHTS. The other networks are folders under their own names.
VGG19_FILE = "vgg19_weights_tf_dim_ordering_tf_kernels.h5"


class View(ABC):
    def prepare(self, progress: Progress) -> str:
        """The stored folder of the network that it needs, if any."""
        return ""

    @abstractmethod
    def rows(self, subject: Subject, backbone: str) -> Array: ...

    def training_rows(self, subject: Subject, backbone: str) -> Array:
        return self.rows(subject, backbone)


@dataclass(frozen=True)
class Local(View):
    """A row for each keypoint of the whole picture."""

    describe: Callable[[Decodable], Pixels]

    def rows(self, subject: Subject, backbone: str) -> Array:
        name = self.describe.__name__
        return subject.extracted(name, lambda picture: {name: self.describe(picture)})[name]


@dataclass(frozen=True)
class Straightened(View):
    describe: Callable[[Pixels], Floats]

    def rows(self, subject: Subject, backbone: str) -> Array:
        def extract(picture: Decodable) -> Arrays:
            return {name: self.describe(cnn.crop(picture, subject.quad))}

        name = self.describe.__name__
        return subject.extracted(name, extract, np.round(subject.quad or []).tolist())[name]


@dataclass(frozen=True)
class Pretrained(View):
    network: str
    layer: str
    with_turns: bool

    def prepare(self, progress: Progress) -> str:
        weights = _weights_of(self.network)
        folder = f"backbones/{version_of(FORMAT, self.network, weights, networks.SIDE)}"
        with locks.exclusively(self.network):
            if not default_storage.exists(f"{folder}/{networks.GRAPH}"):
                _export(progress, self.network, weights, folder)
        return folder

    def rows(self, subject: Subject, backbone: str) -> Array:
        return self._features(subject, backbone, self.network, slice(1))

    def training_rows(self, subject: Subject, backbone: str) -> Array:
        rows = [self.rows(subject, backbone)]
        if self.with_turns:
            rows.append(self._features(subject, backbone, f"{self.network}-turns", slice(1, None)))
        return np.vstack(rows)

    def _features(self, subject: Subject, backbone: str, name: str, views: slice) -> Floats:
        def extract(picture: Decodable) -> Arrays:
            network = _loaded(self.network, files.local_path(backbone))
            return network.features(networks.views(picture)[views])

        return unit(subject.extracted(name, extract, backbone)[self.layer])


_loaded = lru_cache(maxsize=len(networks.LAYERS))(networks.Network)


def _weights_of(network: str) -> str:
    if not settings.PAPER_WEIGHTS:
        return PUBLIC_WEIGHTS[network]
    folder = Path(settings.PAPER_WEIGHTS).expanduser().resolve()
    path = folder / (VGG19_FILE if network == "vgg19" else network)
    if not path.exists():
        raise StoppedError(f"There are no weights of {network} at {path}.")
    return str(path)


def _export(progress: Progress, network: str, weights: str, folder: str) -> None:
    step = f"Preparing {network}, which is needed only once"
    with files.scratch_folder() as scratch:
        arguments = {"name": network, "weights": weights, "side": networks.SIDE, "folder": scratch}
        task = "classifier.vision.papers.exporting.export"
        run_task(progress, step, task, arguments, **ON_CPU)
        for path in [*scratch.glob("*.npy"), scratch / networks.GRAPH]:  # the last marks it done
            files.store(f"{folder}/{path.name}", path)
