"""Compare methods on a dataset's own scans."""

from idcurate.core import jobs, queues


def ready() -> None:
    """Register its jobs and hooks."""
    jobs.register("study", "classifier.studies.running.study_job", queue=queues.TRAINING)
    jobs.register("apply_method", "classifier.studies.applying.apply_job", queue=queues.TRAINING)
