"""A dataset's trained models: training them, judging them and handing them out."""

from idcurate.core import hooks, jobs, queues


def ready() -> None:
    """Register its jobs and hooks."""
    jobs.register("train", "classifier.versions.training.train_job", queue=queues.TRAINING)
    jobs.register("prepare_download", "classifier.versions.downloads.prepare_job")
    jobs.register("look_inside", "classifier.versions.insights.look_job")
    hooks.housekeeping.append(_retrain_when_due)


def _retrain_when_due() -> None:
    from classifier.models.versions import Retraining

    if Retraining.objects.exists():  # the import loads every method into the server's supervisor
        from classifier.versions.retraining import start_what_is_due

        start_what_is_due()
