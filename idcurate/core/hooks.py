"""How a lower app tells higher ones of a change. They add themselves in `AppConfig.ready()`."""

from collections.abc import Callable

from idcurate.core.progress import Progress

# (design ids, the id of the design that they stand for from now on), inside the transaction.
designs_redirected: list[Callable[[list[int], int], None]] = []

# (progress, dataset id), so that scans which must share a split are linked in time.
before_snapshot: list[Callable[[Progress, int], None]] = []

# Called a few times a minute while the server runs. Each may start a job, and must be quick.
housekeeping: list[Callable[[], None]] = []
