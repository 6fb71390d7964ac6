"""Let workers on other hosts take part of a job.

Batches only divide the work. Whether it is done shows in its results, so the job itself looks
afterwards for what a killed helper left undone.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from django.db.models import QuerySet

from idcurate.core import gates, hosts, jobs, locks, parallel
from idcurate.core.database import expendable
from idcurate.core.models import Job, JobBatch
from idcurate.core.progress import Progress

Item = TypeVar("Item")
SIZE = 50
# A helper needs a few seconds to start.
WORTH_SHARING = 4 * SIZE


class Share:
    """The ids that fall to the job's own host."""

    def __init__(self, progress: Progress, ids: list[int], batches: list[JobBatch]) -> None:
        self._progress, self._ids, self._batches = progress, ids, batches
        self.of_others: list[int] = []

    def __iter__(self) -> Iterator[int]:
        if not self._batches:
            yield from self._ids
        for batch in self._batches:
            if _take(batch):
                yield from batch.ids
            else:
                self.of_others += batch.ids

    def track(self, step: str, results: Iterable[Item]) -> Iterator[Item]:
        """As `Progress.track`, counting the other hosts' part too."""
        if self._ids:
            self._progress.update(step, 0, len(self._ids))
        for done, result in enumerate(results, 1):
            yield result
            self._progress.update(step, done + len(self.of_others), len(self._ids))
        if self.of_others:
            self._progress.update(step, len(self._ids), len(self._ids))


@contextmanager
def shared(
    progress: Progress, ids: list[int], kind: str | None, **arguments: Any
) -> Iterator[Share]:
    """Helpers run the registered `kind` with `ids` and these arguments. It ends when they have."""
    if kind is None or progress.job is None or len(ids) < WORTH_SHARING:
        yield Share(progress, ids, [])
        return
    JobBatch.objects.filter(job=progress.job).delete()
    batches = [
        JobBatch(job_id=progress.job, kind=kind, arguments=arguments, ids=some)
        for some in parallel.batched(ids, SIZE)
    ]
    for some in parallel.batched(batches, 500):
        JobBatch.objects.bulk_create(some)
    yield Share(progress, ids, batches)
    waiting = partial(progress.update, "Waiting for other hosts' batches", len(ids), len(ids))
    with locks.exclusively(f"helping-{progress.job}", waiting):
        pass  # each helper has shared this lock, so all have ended


def wanting_help() -> int | None:
    """The newest job of another host that has batches left."""
    others = Job.objects.filter(state=Job.State.RUNNING).exclude(host=hosts.own_name())
    return next((job.pk for job in others.order_by("-pk") if job.batches.exists()), None)


def help_with(job_id: int) -> None:
    with gates.working() as held:
        if (first := _on_offer(job_id).first()) is None:
            return
        gates.enter(first.arguments["dataset_id"])
        held.take(f"helping-{job_id}", shared=True)
        alike = _on_offer(job_id).filter(kind=first.kind, arguments=first.arguments)
        jobs.run_now(first.kind, Progress(), ids=_taken_from(alike), **first.arguments)


def discard_abandoned() -> None:
    JobBatch.objects.exclude(job__state=Job.State.RUNNING).delete()


def _on_offer(job_id: int) -> QuerySet[JobBatch]:
    return JobBatch.objects.filter(job=job_id, job__state=Job.State.RUNNING).order_by("pk")


def _taken_from(batches: QuerySet[JobBatch]) -> Iterator[int]:
    while batch := batches.first():
        if _take(batch):
            yield from batch.ids


def _take(batch: JobBatch) -> bool:
    with expendable(beside_others=True):
        return bool(JobBatch.objects.filter(pk=batch.pk).delete()[0])
