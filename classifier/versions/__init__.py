"""A dataset's trained models: training them, judging them and handing them out."""

from idcurate.core import jobs


def ready() -> None:
    """Register its jobs and hooks."""
    jobs.register("train", "classifier.versions.training.train_job")
