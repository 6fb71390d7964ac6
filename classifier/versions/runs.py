"""Start a training run, or take up one that was killed."""

import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from django.db.models import Count, Max, Sum

from classifier.methods.base import version_of
from classifier.models.versions import Run
from classifier.versions.examples import find_corners
from idcurate.core import files, locks
from idcurate.core.jobs import UNFINISHED, CancelledError
from idcurate.core.models import Job
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.filters import FLAGS
from labeler.models import Dataset, Scan
from prado.catalog import references_for


def last_label(dataset: Dataset) -> int:
    return int(dataset.scans.aggregate(last=Max("label", default=0))["last"])


def inputs_of(dataset: Dataset) -> str:
    """Changes with the checked labels and the references."""
    checked = snapshots.checked_scans(dataset)
    labels = checked.aggregate(Count("pk"), Sum("label"), Sum("design"))
    # A run that took these for training scans must not go on with them.
    labels |= checked.filter(for_testing=True).aggregate(for_testing=Sum("pk"))
    return version_of(labels, references_for(None).aggregate(Count("pk"), Max("updated")))


@contextmanager
def running(
    progress: Progress, dataset: Dataset, learner: str, seed: int, resume: bool
) -> Iterator[Run]:
    """Cancelling discards the run. After any other interruption it can be resumed."""
    run = _left_over(progress, dataset, learner, seed, resume)
    if run is None:
        # First, so that the snapshot holds the corners and its search for duplicates has them.
        find_corners(progress, dataset, snapshots.checked_scans(dataset))
        run = Run(
            dataset=dataset,
            learner=learner,
            seed=seed,
            folder=f"{dataset.folder}/models/{uuid.uuid4()}",
            last_label=last_label(dataset),
            inputs=inputs_of(dataset),
            shared_scans=list(Scan.objects.filter(FLAGS["shared"]).values_list("pk", flat=True)),
            snapshot=snapshots.take(dataset, seed, progress),
        )
    run.job_id = progress.job
    run.save()
    try:
        yield run
    except CancelledError:
        if not Job.objects.filter(pk=progress.job or 0, state__in=UNFINISHED).exists():
            discard(run)
        raise


def in_turn(progress: Progress, dataset: Dataset, method: str) -> AbstractContextManager[None]:
    """Two runs at once would both be judged against the same older version."""
    waiting = partial(progress.update, "Waiting for another training run", 0, None)
    return locks.exclusively(f"train-{dataset.pk}-{method}", waiting)


def _left_over(
    progress: Progress, dataset: Dataset, learner: str, seed: int, resume: bool
) -> Run | None:
    run = Run.objects.filter(dataset=dataset, learner=learner).first()
    if run is None:
        return None
    is_same_job = progress.job is not None and run.job_id == progress.job
    if resume or is_same_job or (run.seed, run.inputs) == (seed, inputs_of(dataset)):
        progress.log(f"Taking up the interrupted run on {run.snapshot}.")
        return run
    progress.log("An interrupted run is discarded: it had other labels, references or seed.")
    discard(run)
    return None


def discard(run: Run) -> None:
    # One that has become a version has no row any more, and keeps its files.
    if Run.objects.filter(pk=run.pk).delete()[0]:
        files.delete_folder(run.folder)
