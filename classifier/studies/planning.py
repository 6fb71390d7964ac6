"""Make, start, find and delete studies."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from classifier.methods import METHODS
from classifier.models.studies import Study
from classifier.vision.papers.extractors import EXTRACTORS
from idcurate.core import files, jobs
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Job, Role, User
from labeler import access, snapshots
from labeler.models import Dataset
from prado.catalog import references_for

EVERY_METHOD = "all"
USUAL_METHODS: dict[str, list[str]] = {
    Study.Kind.METHODS: [
        *("matcher", "cnn", "mix", "akaze", "hog-kmeans", "svm", "nn"),
        *("bow-1k", "vlad-64", "fisher-64", "fisher-64-dense", "resnet18-avg"),
    ],
    Study.Kind.ABERRATIONS: [*EXTRACTORS, "matcher", "cnn"],
}
# The usual and the largest sample: of scans, and of references to spoil.
SAMPLES: dict[str, tuple[int, int]] = {
    Study.Kind.METHODS: (2000, 20_000),
    Study.Kind.ABERRATIONS: (4, 40),
}
FOLDS, MOST_FOLDS = 3, 20
MOST_SIZES, LARGEST_SIZE = 8, 10_000


def plan(
    dataset: Dataset,
    kind: str = Study.Kind.METHODS,
    methods: Sequence[str] = (),
    folds: int = FOLDS,
    tested_on: Dataset | None = None,
    sizes: Sequence[int] = (),
    sample: int | None = None,
    seed: int = 0,
) -> Study:
    """A study that is not saved yet, or an error that says what is wrong with it."""
    if kind not in SAMPLES:
        raise UsageError(f"The kinds of study are {' and '.join(SAMPLES)}.")
    usual, largest = SAMPLES[kind]
    sample = usual if sample is None else sample
    _require("The number of folds", [folds], 2, MOST_FOLDS)
    _require("The sample", [sample], 1, largest)
    _require("A training size", sizes, 1, LARGEST_SIZE)
    _require("The number of training sizes", [len(set(sizes))], 0, MOST_SIZES)
    _require("The seed", [seed], 0, 2**31 - 1)
    names = method_names(methods) or USUAL_METHODS[kind]
    if tested_on == dataset:
        raise UsageError("Test on another dataset, or name none to use folds.")
    if kind == Study.Kind.ABERRATIONS and (tested_on or sizes):
        raise UsageError("The aberration study takes neither another dataset nor training sizes.")
    if not references_for(None if kind == Study.Kind.ABERRATIONS else dataset.pk).exists():
        raise StoppedError("The catalog is empty. Import reference pictures first.")
    if kind == Study.Kind.METHODS and not snapshots.checked_scans(tested_on or dataset).exists():
        raise StoppedError(f"{tested_on or dataset} has no checked labels to measure against.")
    return Study(
        dataset=dataset,
        kind=kind,
        methods=names,
        folds=folds,
        tested_on=tested_on,
        sizes=sorted(set(sizes)),
        sample=sample,
        seed=seed,
    )


def method_names(typed: Sequence[str]) -> list[str]:
    """Each once. An entry may hold several, with commas between."""
    names = [name for each in typed for name in each.lower().replace(",", " ").split()]
    if unknown := [name for name in names if name not in (*METHODS, EVERY_METHOD)]:
        raise _unknown(unknown[0])
    return list(METHODS if EVERY_METHOD in names else dict.fromkeys(names))


def parse_sizes(typed: str) -> list[int]:
    try:
        return [int(each) for each in typed.replace(",", " ").split()]
    except ValueError:
        raise UsageError("Training sizes are whole numbers, such as 1,2,5.") from None


@transaction.atomic
def start(study: Study, user: User) -> Job:
    study.save()
    ids = {"dataset_id": study.dataset_id, "study_id": study.pk}
    study.job = jobs.start("study", f"Compare: {study.dataset}", user, **ids)
    study.save()
    return study.job


def start_applying(dataset: Dataset, method: str, user: User) -> Job:
    if method not in METHODS:
        raise _unknown(method)
    title = f"Suggest by {method}: {dataset}"
    return jobs.start("apply_method", title, user, dataset_id=dataset.pk, method=method)


def visible_to(user: User) -> QuerySet[Study]:
    """One across two datasets tells of both, so it needs an admin of both."""
    own = access.visible_to(user, Role.ADMIN)
    studies = Study.objects.filter(Q(tested_on=None) | Q(tested_on__in=own), dataset__in=own)
    return studies.select_related("dataset", "tested_on", "job")


def delete(study: Study) -> None:
    jobs.cancel(Job.objects.filter(pk=study.job_id or 0))
    files.delete_folder(study.folder)
    study.delete()


def _unknown(method: str) -> UsageError:
    return UsageError(f"There is no method '{method}'. Methods: {', '.join(METHODS)}.")


def _require(what: str, numbers: Sequence[int], least: int, most: int) -> None:
    if not all(least <= number <= most for number in numbers):
        raise UsageError(f"{what} is from {least:,} to {most:,}.")
