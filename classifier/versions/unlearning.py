"""Weights remember what they were fitted to, so a model that learned an erased scan is replaced."""

from classifier.models.versions import Attempt, ModelVersion, Run
from classifier.versions import retraining, runs
from labeler.models import Scan, Split


def has_learned_erased(attempt: Attempt) -> bool:
    if attempt.snapshot.entries.filter(erased=True, split=Split.TRAIN).exists():
        return True
    return Scan.objects.filter(pk__in=attempt.shared_scans).count() < len(attempt.shared_scans)


def mark_and_retrain() -> int:
    """Returns how many were marked."""
    for run in Run.objects.select_related("snapshot"):
        if has_learned_erased(run):
            runs.discard(run)
    clean = ModelVersion.objects.filter(learned_erased=False).select_related("snapshot")
    marked = [model.pk for model in clean.defer("classes", "report") if has_learned_erased(model)]
    ModelVersion.objects.filter(pk__in=marked).update(learned_erased=True)
    for model in ModelVersion.objects.filter(learned_erased=True, active=True):
        retraining.start_training(model.dataset, None, model.learner, model.seed, model.max_epochs)
    return len(marked)
