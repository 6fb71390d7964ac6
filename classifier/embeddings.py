"""The pretrained backbone, and its cached view of scans and references."""

import hashlib
import io
from collections.abc import Callable
from functools import cached_property

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from classifier.vision import cnn
from idcurate.core import files, locks
from idcurate.core.geometry import Decodable, Pixels, Quad
from idcurate.core.progress import Progress
from labeler.models import Scan
from prado.models import Reference

Embeddings = NDArray[np.float16]


def prepare_backbone(progress: Progress) -> str:
    """The stored folder of the configured backbone, which is fetched and exported at first use."""
    weights = settings.CNN_WEIGHTS or cnn.DEFAULT_WEIGHTS
    folder = (
        f"backbones/{hashlib.sha256(f'{cnn.PREPROCESSING} {weights}'.encode()).hexdigest()[:16]}"
    )
    with locks.exclusively("backbone"):
        if not default_storage.exists(f"{folder}/backbone.onnx"):
            progress.update("Preparing the pretrained network", 0, None)
            with files.scratch_folder() as scratch:
                cnn.export_backbone(weights, scratch, progress.log)
                for name in ("backbone.keras", "backbone.onnx"):  # the last marks it as complete
                    files.store(f"{folder}/{name}", scratch / name)
    return folder


class Embedder:
    def __init__(self, backbone: str) -> None:
        self.backbone = backbone

    @cached_property
    def _network(self) -> cnn.Backbone:
        return cnn.Backbone(files.read(f"{self.backbone}/backbone.onnx"))

    def of_scan(
        self, picture: Callable[[], Decodable], quad: Quad | None, cache: str | None
    ) -> Embeddings:
        """One row. Without corners, the whole picture is taken for the document."""
        # Whichever corner comes first, the embedding is the same.
        corners = sorted(np.round(quad or []).tolist())
        name = cache and f"{cache}.embedding"
        return self._embedded(lambda: [cnn.crop(picture(), quad)], name, corners)

    def of_stored(self, scan: Scan) -> Embeddings:
        return self.of_scan(scan.stored.picture, scan.quad, scan.stored.cache)

    def of_reference(self, reference: Reference) -> Embeddings:
        """A row for each example made up from it."""
        seed = int(reference.sha256[:8], 16)
        return self._embedded(
            lambda: cnn.reference_examples(reference.picture(), seed),
            f"{reference.file}.embeddings",
            reference.sha256,
        )

    def _embedded(
        self, crops: Callable[[], list[Pixels]], cache: str | None, key: object
    ) -> Embeddings:
        def compute() -> bytes:
            buffer = io.BytesIO()
            np.save(buffer, self._network.embed(crops()).astype(np.float16))
            return buffer.getvalue()

        data = files.cached(cache, f"{self.backbone} {key}", compute) if cache else compute()
        return np.asarray(np.load(io.BytesIO(data)), np.float16)
