"""What a version makes of one scan: its answer, each layer's activations, and Grad-CAM."""

from typing import Any

import numpy as np
from django.core.files.storage import default_storage

from classifier.identifying import as_line, codes_in
from classifier.methods import LEARNERS
from classifier.methods.base import Question, version_of
from classifier.models import ModelVersion
from classifier.versions.networks import learner_of
from classifier.vision import cnn
from classifier.vision.cnn.insight import FORMAT, Insight
from idcurate.core import files, jobs
from idcurate.core.errors import StoppedError
from idcurate.core.models import Job, User
from idcurate.core.progress import Progress
from labeler.models import Scan
from labeler.suggestions import Answer
from prado.catalog import redirects


def answer(model: ModelVersion, scan: Scan) -> Answer:
    question = Question(scan.stored.picture, cache=scan.stored.cache, corners=scan.quad)
    try:
        return LEARNERS[model.learner].method(model).answer(question)
    except FileNotFoundError as error:
        raise StoppedError("A stored file of this version or of this scan is missing.") from error


def described(model: ModelVersion, scan: Scan) -> dict[str, Any]:
    """As `identify` gives it."""
    found = answer(model, scan)
    return as_line(found, codes_in(found))


def start_looking(model: ModelVersion, scan: Scan, user: User) -> Job:
    learner_of(model)
    ids = {"dataset_id": model.dataset_id, "model_id": model.pk, "scan_id": scan.pk}
    return jobs.start("look_inside", f"Look inside {model}: {scan}", user, **ids)


def look_job(progress: Progress, dataset_id: int, model_id: int, scan_id: int) -> dict[str, int]:
    """A job, because gradients need TensorFlow."""
    model = ModelVersion.objects.get(dataset=dataset_id, pk=model_id)
    scans = Scan.objects.filter(dataset=dataset_id, pk=scan_id)
    scan, learner = scans.get(), learner_of(model)
    found = answer(model, scan)
    if not found["candidates"]:
        raise StoppedError("All the designs that this version knows have been retired.")
    best, now = found["candidates"][0]["design"], redirects()
    with files.scratch_folder() as scratch:
        crop = learner.crop(scan.stored.picture(), scan.quad or found["quad"])
        np.save(scratch / "crop.npy", crop)
        arguments = {
            "parts": [files.local_path(name) for name in learner.parts(model)],
            "outputs": [n for n, (own, _) in enumerate(model.classes) if now.get(own, own) == best],
            "folder": scratch,
        }
        cnn.run_task(
            progress, "Running the network", "classifier.vision.cnn.probing.look", arguments
        )
        if scans.exists():  # it may have been erased meanwhile
            files.store(_name(model, scan), scratch / "insight.npz")
    return {}


def stored(model: ModelVersion, scan: Scan) -> Insight | None:
    name = _name(model, scan)
    return Insight.from_bytes(files.read(name)) if default_storage.exists(name) else None


def _name(model: ModelVersion, scan: Scan) -> str:
    stamp = version_of(FORMAT, model.folder, scan.quad, scan.box)
    return f"{scan.stored.cache}.insight-{stamp}"
