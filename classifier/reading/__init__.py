"""Read documents: their machine-readable zones, and the text of fields. See docs/reading.md."""

from idcurate.core import hooks, jobs


def ready() -> None:
    jobs.register("read_mrz", "classifier.reading.zones.read_job")
    jobs.register("read_mrz_batches", "classifier.reading.zones.take_batches")
    jobs.register("place_fields", "classifier.reading.fields.place_job")
    jobs.register("read_text", "classifier.reading.fields.read_job")
    hooks.housekeeping.append(hooks.lazy("classifier.reading.ahead.start_what_is_due"))
