"""How a lower app tells higher ones of a change. They add themselves in `AppConfig.ready()`."""

from collections.abc import Callable, Iterable
from typing import Any

from django.utils.module_loading import import_string

from idcurate.core.files import Claim
from idcurate.core.progress import Progress

# (design ids, the id of the design that they stand for from now on), inside the transaction.
designs_redirected: list[Callable[[list[int], int], None]] = []

# (progress, dataset id, with automatic labels), to link in time the scans that must share a split.
before_snapshot: list[Callable[[Progress, int, bool], None]] = []

# (progress, dataset ids), once erased scans' rows are gone: remove what else was made from them.
# Returns counts. Files that nothing claims any more are deleted afterwards.
after_erasure: list[Callable[[Progress, list[int]], dict[str, int]]] = []

# Every stored file belongs to one of these, or is an orphan.
file_claims: list[Callable[[], Iterable[Claim]]] = []

# Called a few times a minute while the server runs. Each may start a job, and must be quick.
housekeeping: list[Callable[[], None]] = []

# For Prometheus, by name: what it counts, and a quick way to count it.
gauges: dict[str, tuple[str, Callable[[], float]]] = {}


def lazy(function: str) -> Callable[..., Any]:
    """By its dotted path, so that start-up does not import it."""
    return lambda *arguments: import_string(function)(*arguments)
