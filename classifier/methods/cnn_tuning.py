"""Give `cnn` a backbone of its own, fine-tuned on the crops of its examples."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from classifier.embeddings import Embeddings
from classifier.methods.cnn_examples import Class, Sample, stacked
from classifier.methods.network_training import run_training
from classifier.models import ModelVersion
from classifier.vision import cnn
from classifier.vision.cnn.examples import Pictures
from idcurate.core import files
from idcurate.core.geometry import Pixels
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from prado.models import Reference


def tune(
    progress: Progress,
    model: ModelVersion,
    scratch: Path,
    taught: list[Sample],
    judged: list[Sample],
    seed: int,
) -> list[list[Sample]]:
    """Writes backbone.keras and backbone.onnx, and returns both lists as that backbone sees them.

    These embeddings are not cached: those of references would leave the dataset.
    """
    listed = set(model.classes)
    parts = {"training": taught, "validation": [each for each in judged if each.kind in listed]}
    for name, samples in parts.items():
        Pictures.write(scratch / name, _labelled_crops(progress, samples, model.classes, seed))
    stacked(taught, model.classes).save(scratch / "embedded.npz")
    shutil.copy(files.local_path(f"{model.backbone}/backbone.keras"), scratch / "pretrained.keras")
    learned = [(str(each.source), each.kind) for each in taught + judged]
    model.curves = run_training(progress, "tuning.fit", model, scratch, seed, learned)
    backbone = cnn.Backbone((scratch / "backbone.onnx").read_bytes())
    return [
        _embedded_again(progress, backbone, Pictures.load(scratch / name), samples)
        for name, samples in parts.items()
    ]


def _labelled_crops(
    progress: Progress, samples: list[Sample], classes: list[Class], seed: int
) -> Iterator[tuple[Pixels, int]]:
    def cut(row: int) -> list[Pixels]:
        source = samples[row].source
        if isinstance(source, Reference):
            return cnn.reference_examples(source.picture(), seed + source.pk)
        return [cnn.crop(source.stored.picture(), source.quad)]

    outputs = {each: number for number, each in enumerate(classes)}
    crops = parallel_map(cut, range(len(samples)))
    tracked = progress.track("Cutting examples out", crops, len(samples))
    for own, sample in zip(tracked, samples, strict=True):
        yield from ((crop, outputs[sample.kind]) for crop in own)


def _embedded_again(
    progress: Progress, backbone: cnn.Backbone, pictures: Pictures, samples: list[Sample]
) -> list[Sample]:
    ends = np.cumsum([0, *(len(sample.embeddings) for sample in samples)])

    def embed(row: int) -> Embeddings:
        crops = pictures.crops(range(ends[row], ends[row + 1]))
        return backbone.embed(list(crops)).astype(np.float16)

    embedded = parallel_map(embed, range(len(samples)))
    tracked = progress.track("Embedding with the tuned backbone", embedded, len(samples))
    return [sample._replace(embeddings=rows) for rows, sample in zip(tracked, samples, strict=True)]
