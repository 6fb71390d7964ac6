"""How long work reports on itself, the same way to a terminal and to a job's row."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
# "epoch", and those of "loss", "accuracy", "validation_loss" and "validation_accuracy" it has.
Epoch = dict[str, float]


class Progress:
    """Reports to nobody. In a job, any call may raise, which is how cancelling works."""

    # The id of the job that hears it, which stays the same when the job is run again.
    job: int | None = None

    def update(self, step: str, done: int, total: int | None) -> None:
        pass

    def log(self, line: str) -> None:
        pass

    def plot(self, epochs: list[Epoch]) -> None:
        """All of a training run's epochs so far."""

    def close(self) -> None:
        pass

    def track(self, step: str, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
        if total != 0:
            self.update(step, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            self.update(step, done, total if total is None else max(done, total))
