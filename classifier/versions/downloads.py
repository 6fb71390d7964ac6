"""Hand a network out as .keras and ONNX, with its class list and a model card."""

import json
import zipfile
from typing import IO

import numpy as np
from django.core.files.storage import default_storage
from django.template.loader import render_to_string

from classifier.models import ModelVersion
from classifier.versions.describing import designs_of
from classifier.versions.networks import learner_of
from classifier.vision import cnn
from classifier.vision.cnn.process import ON_CPU
from idcurate.core import audit, files, jobs
from idcurate.core.models import Event, Job, User
from idcurate.core.pictures import Picture, encode_jpeg
from idcurate.core.progress import Progress

MODEL_FILES = ("model.keras", "model.onnx")


def is_ready(model: ModelVersion) -> bool:
    return all(default_storage.exists(f"{model.folder}/{name}") for name in MODEL_FILES)


def start_preparing(model: ModelVersion, user: User) -> Job:
    learner_of(model)
    model.require_no_erased()
    ids = {"dataset_id": model.dataset_id, "model_id": model.pk}
    return jobs.start("prepare_download", f"Prepare the download: {model}", user, **ids)


def prepare_job(progress: Progress, dataset_id: int, model_id: int) -> dict[str, int]:
    prepare(progress, ModelVersion.objects.get(dataset=dataset_id, pk=model_id))
    return {}


def prepare(progress: Progress, model: ModelVersion) -> None:
    """Not part of training, which it would make several times slower."""
    if is_ready(model):
        return
    with files.scratch_folder() as scratch:
        parts = [files.local_path(name) for name in learner_of(model).parts(model)]
        task, arguments = "classifier.vision.cnn.whole.package", {"parts": parts, "folder": scratch}
        cnn.run_task(progress, "Putting the network together", task, arguments, **ON_CPU)
        for name in MODEL_FILES:
            files.store(f"{model.folder}/{name}", scratch / name)


def write_zip(model: ModelVersion, target: IO[bytes], actor: User | Progress, **where: str) -> None:
    model.require_no_erased()
    about = {"model": model.pk, "snapshot": model.snapshot_id, **where}
    audit.record(Event.Action.DOWNLOAD, actor, model.dataset_id, **about)
    designs = designs_of(model)
    classes = [
        {"label": designs[design].code, "side": side, "retired": designs[design].retired}
        for design, side in model.classes
    ]
    with zipfile.ZipFile(target, "w") as archive:
        for name in MODEL_FILES:
            archive.write(files.local_path(f"{model.folder}/{name}"), name)
        archive.writestr("classes.json", json.dumps(classes, indent=1))
        archive.writestr("README.md", _card(model))


def _card(model: ModelVersion) -> str:
    learner, blank = learner_of(model), Picture(encode_jpeg(np.zeros((8, 8, 3), np.uint8)))
    height, width, _ = learner.crop(blank, None).shape
    context = {"model": model, "learner": learner, "height": height, "width": width}
    designs = len({design for design, _ in model.classes})
    return render_to_string("model_card.md", {**context, "designs": designs})
