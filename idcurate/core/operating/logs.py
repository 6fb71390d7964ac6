import logging


class WithoutRequest(logging.Filter):
    """Django attaches it to a record, and its address may hold a search for someone's name."""

    def filter(self, record: logging.LogRecord) -> bool:
        vars(record).pop("request", None)
        return True
