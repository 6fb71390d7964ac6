"""A map of a dataset on which scans that look alike lie together."""

from idcurate.core import jobs

JOB = "map"


def ready() -> None:
    jobs.register(JOB, "classifier.map.drawing.draw_job")
