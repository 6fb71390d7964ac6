"""Store any one method's answers for a dataset's scans, training it first if need be."""

from typing import Any

from classifier.methods import LEARNERS
from classifier.registry import active_model
from classifier.suggesting import suggest
from idcurate.core import jobs
from idcurate.core.progress import Progress
from labeler.models import Dataset


def apply_job(progress: Progress, dataset_id: int, method: str) -> dict[str, Any]:
    dataset = Dataset.objects.get(pk=dataset_id)
    if method in LEARNERS and not active_model(dataset, method):
        jobs.run_now("train", progress, dataset_id=dataset_id, method=method)
    counts = suggest(progress, dataset, method)
    return {**counts, "failed": len(counts["failed"])}
