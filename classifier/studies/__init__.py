"""Compare methods on a dataset's own scans."""


def ready() -> None:
    """Register its jobs and hooks."""
