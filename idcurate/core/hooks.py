"""How a lower app tells higher ones of a change. They add themselves in `AppConfig.ready()`."""

from collections.abc import Callable

# (design ids, the id of the design that they stand for from now on), inside the transaction.
designs_redirected: list[Callable[[list[int], int], None]] = []
