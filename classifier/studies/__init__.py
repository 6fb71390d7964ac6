"""Compare methods on a dataset's own scans."""

from idcurate.core import jobs


def ready() -> None:
    """Register its jobs and hooks."""
    jobs.register("study", "classifier.studies.running.study_job")
    jobs.register("apply_method", "classifier.studies.applying.apply_job")
