"""The thesis's mixed strategy: label automatically, then have people check a sample."""

from idcurate.core import jobs


def ready() -> None:
    jobs.register("autolabel", "classifier.autolabel.strategy.autolabel_job")
