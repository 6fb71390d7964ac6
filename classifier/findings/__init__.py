"""Find a dataset's faults, and its new designs."""


def ready() -> None:
    """Register its jobs and hooks."""
