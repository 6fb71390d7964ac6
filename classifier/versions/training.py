"""Train a dataset's CNN from a snapshot, and decide whether it replaces the active one."""

import shutil
import time
import uuid
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from classifier import registry
from classifier.embeddings import Embedder, Embeddings, prepare_backbone
from classifier.methods.cnn import NAME, Network
from classifier.models import ModelVersion
from classifier.suggesting import suggest
from classifier.vision import cnn
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.models import Dataset, Snapshot, SnapshotItem, Split, Suggestion
from prado.catalog import redirects, references_for

Class = tuple[int, str]


class Trained(TypedDict):
    version: int
    active: bool
    accuracy: float | None
    tested_on: int
    seconds: float


class Sample(NamedTuple):
    """A scan, or the examples made up from a reference, whose split is empty."""

    design: int
    side: str
    split: str
    embeddings: Embeddings


def train_job(progress: Progress, dataset_id: int) -> Trained:
    return train(progress, Dataset.objects.get(pk=dataset_id))


def train(progress: Progress, dataset: Dataset, seed: int = 0) -> Trained:
    started = time.monotonic()
    if references_for(None).values("design").distinct().count() < 2:
        raise StoppedError("Training needs a catalog of two designs or more.")
    embedder = Embedder(prepare_backbone(progress))
    suggest(progress, dataset)  # for the corners
    snapshot = snapshots.take(dataset, seed)
    samples = [*reference_samples(progress, embedder), *_scan_samples(progress, embedder, snapshot)]
    made_up, training, validation, test = (
        [sample for sample in samples if sample.split == split] for split in ["", *Split.values]
    )
    progress.log(
        f"{snapshot}: {len(training):,} scans to train on, {len(validation):,} to validate and "
        f"{len(test):,} to test, beside examples made from {len(made_up):,} references."
    )
    model = ModelVersion(
        dataset=dataset,
        method=NAME,
        snapshot=snapshot,
        classes=sorted({(sample.design, sample.side) for sample in made_up + training}),
        preprocessing=cnn.PREPROCESSING,
        backbone=embedder.backbone,
        folder=f"{dataset.folder}/models/{uuid.uuid4()}",
        trained_on=len(training),
        tested_on=len(test),
    )
    _fit(progress, model, made_up + training, validation, seed)
    model.validation_accuracy = _accuracy(model, validation)
    model.accuracy = _accuracy(model, test)
    model.seconds = round(time.monotonic() - started, 1)
    _register(progress, model, validation)
    suggest(progress, dataset)
    return {
        "version": model.version,
        "active": model.active,
        "accuracy": model.accuracy,
        "tested_on": len(test),
        "seconds": model.seconds,
    }


def reference_samples(progress: Progress, embedder: Embedder) -> Iterator[Sample]:
    # Promoted scans stay out: one of them may be in the test split.
    references = list(references_for(None))
    embedded = parallel_map(embedder.of_reference, references)
    tracked = progress.track("Embedding references", embedded, len(references))
    for embeddings, reference in zip(tracked, references, strict=True):
        yield Sample(reference.design_id, reference.side, "", embeddings)


def _scan_samples(progress: Progress, embedder: Embedder, snapshot: Snapshot) -> Iterator[Sample]:
    def embed(item: SnapshotItem) -> Sample:
        side = item.side or matched_sides.get((item.scan_id, item.design_id), "")
        return Sample(item.design_id, side, item.split, embedder.of_stored(item.scan))

    answers = Suggestion.objects.filter(method="matcher", scan__in=snapshot.items.values("scan"))
    matched_sides = {
        (scan, guess["design"]): guess["side"]
        for scan, answer in answers.values_list("scan", "answer").iterator()
        for guess in answer["candidates"][:2]
    }
    embedded = parallel_map(embed, snapshots.items(snapshot))
    return progress.track("Embedding checked scans", embedded, snapshot.items.count())


def _fit(
    progress: Progress,
    model: ModelVersion,
    training: list[Sample],
    validation: list[Sample],
    seed: int,
) -> None:
    outputs: dict[Class, int] = {each: number for number, each in enumerate(model.classes)}

    def examples(samples: list[Sample]) -> cnn.Examples:
        samples = [sample for sample in samples if (sample.design, sample.side) in outputs]
        rows = [len(sample.embeddings) for sample in samples]
        no_rows = training[0].embeddings[:0]
        return cnn.Examples(
            embeddings=np.vstack([no_rows, *(s.embeddings for s in samples)]),
            classes=np.array([outputs[s.design, s.side] for s in samples], int).repeat(rows),
            made_up=np.array([not s.split for s in samples], bool).repeat(rows),
        )

    def advance(done: int, total: int) -> None:
        progress.update("Training", done, total)

    with files.scratch_folder() as scratch:
        shutil.copy(files.local_path(f"{model.backbone}/backbone.keras"), scratch)
        cnn.fit(
            examples(training),
            examples(validation),
            len(outputs),
            scratch,
            seed,
            progress.log,
            advance,
        )
        for name in ("model.keras", "head.npz"):
            files.store(f"{model.folder}/{name}", scratch / name)


def _accuracy(model: ModelVersion, samples: list[Sample]) -> float | None:
    """Answering "unknown" counts as wrong."""
    network, right = Network(model, redirects()), 0
    for sample in samples:
        answer = network.answer(sample.embeddings, top=1)
        right += answer["known"] and answer["candidates"][0]["design"] == sample.design
    return right / len(samples) if samples else None


def _register(progress: Progress, model: ModelVersion, validation: list[Sample]) -> None:
    rival = registry.active_model(model.dataset, model.method)
    # Another backbone's model cannot read these embeddings, and the user chose to replace it.
    to_beat = _accuracy(rival, validation) if rival and rival.backbone == model.backbone else None
    registry.add(model, active=(model.validation_accuracy or 0) >= (to_beat or 0))
    if model.accuracy is not None:
        progress.log(f"Right on {model.accuracy:.1%} of {model.tested_on:,} test scans.")
    if model.active:
        progress.log(f"Version {model.version} is now active.")
    else:
        progress.log(
            f"Version {model.version} stays inactive: it gets {model.validation_accuracy:.1%} of "
            f"the validation scans right, and the active one {to_beat:.1%}."
        )
