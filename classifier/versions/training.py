"""Train a method from a snapshot, and decide whether the result replaces the active version."""

import time
from typing import TypedDict

from django.db import transaction

from classifier import registry
from classifier.methods import LEARNERS, cnn
from classifier.methods.learning import Example
from classifier.models.versions import Attempt, Mistake, ModelVersion, Run
from classifier.suggesting import suggest
from classifier.versions import runs, scoring
from classifier.versions.examples import examples_of
from classifier.versions.scoring import Outcome
from classifier.versions.unlearning import has_learned_erased
from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.models import Dataset, Scan, Split


class Trained(TypedDict):
    model: int
    version: int
    active: bool
    accuracy: float | None
    tested_on: int
    seconds: float


def train_job(
    progress: Progress,
    dataset_id: int,
    method: str = cnn.NAME,
    seed: int = 0,
    epochs: int | None = None,
) -> Trained:
    dataset = Dataset.objects.get(pk=dataset_id)
    trained = train(progress, dataset, method, seed, epochs)
    if changes_suggestions(trained):
        suggest(progress, dataset)
    return trained


def changes_suggestions(trained: Trained) -> bool:
    return ModelVersion.objects.filter(pk=trained["model"], method=cnn.NAME, active=True).exists()


def train(
    progress: Progress,
    dataset: Dataset,
    method: str = cnn.NAME,
    seed: int = 0,
    epochs: int | None = None,
    resume: bool = False,
) -> Trained:
    """`method` names a learner. `resume` takes up a killed run even if the labels have changed."""
    name = LEARNERS[method].makes or method
    with runs.in_turn(progress, dataset, name):
        started = time.monotonic()
        with runs.running(progress, dataset, method, seed, resume) as run:
            run.max_epochs = epochs
            model = _version_from(run, name)
            judged = _fit_and_judge(progress, model)
            model.seconds = round(time.monotonic() - started, 1)
            model.hashes = {name: files.sha256_of(name) for name in files.under(model.folder)}
            if has_learned_erased(model):  # another dataset's shared scan
                runs.discard(run)
                raise StoppedError("A scan that it learned from was erased meanwhile. Train again.")
            _register(model, run, judged)
    if model.accuracy is not None:
        progress.log(f"Right on {model.accuracy:.1%} of {model.tested_on:,} test scans.")
    standing = "is now active" if model.active else "stays inactive"
    progress.log(f"Version {model.version} {standing}. {model.verdict}")
    return {
        "model": model.pk,
        "version": model.version,
        "active": model.active,
        "accuracy": model.accuracy,
        "tested_on": model.tested_on,
        "seconds": model.seconds,
    }


def _version_from(run: Run, method: str) -> ModelVersion:
    shared = {field.name: getattr(run, field.name) for field in Attempt._meta.fields}
    return ModelVersion(dataset=run.dataset, method=method, **shared)


def _fit_and_judge(progress: Progress, model: ModelVersion) -> dict[str, list[Outcome]]:
    learner, examples = LEARNERS[model.learner], examples_of(progress, model.snapshot)
    training, validation, test = (examples[split] for split in Split.values)
    progress.log(
        f"{model.snapshot}: {len(training):,} scans to train on, {len(validation):,} to validate "
        f"and {len(test):,} to test."
    )
    learner.fit(progress, model, training, validation, model.seed)
    method = learner.method(model)
    validated = scoring.outcomes(progress, "Scoring validation", method, validation)
    tested = scoring.outcomes(progress, "Scoring test", method, test)
    model.trained_on = len(training)
    model.validated_on, model.tested_on = len(validated), len(tested)
    model.validation_accuracy, model.accuracy = map(scoring.accuracy, (validated, tested))
    model.report = scoring.report(tested)
    model.active, model.verdict = _contest(progress, model, validation, validated)
    return {Split.VALIDATION: validated, Split.TEST: tested}


def _contest(
    progress: Progress, model: ModelVersion, validation: list[Example], own: list[Outcome]
) -> tuple[bool, str]:
    """Whether it is no worse than the active version, on scans that neither has trained on."""
    rival = registry.active_model(model.dataset, model.method)
    if rival is None:
        return True, "There was no active version to compare it with."
    if rival.learned_erased:
        return True, f"Version {rival.version} learned from a scan that has been erased."
    seen = snapshots.seen_in(rival.snapshot)
    fair = [example for example in validation if example.scan not in seen]
    try:
        method = LEARNERS[rival.learner].method(rival)
    except (StoppedError, FileNotFoundError):
        return True, f"Version {rival.version}, which was active, can no longer be loaded."
    answers = scoring.outcomes(progress, "Scoring the active version", method, fair)
    theirs = {each.scan: each.is_right for each in answers}
    ours = {each.scan: each.is_right for each in own if each.scan in theirs}
    if not ours:
        return True, f"No validation scan could compare it with version {rival.version}."
    right, to_beat = sum(ours.values()), sum(theirs[scan] for scan in ours)
    return right >= to_beat, (
        f"It gets {right:,} of {len(ours):,} validation scans right, "
        f"and version {rival.version} gets {to_beat:,} of the same."
    )


@transaction.atomic
def _register(model: ModelVersion, run: Run, judged: dict[str, list[Outcome]]) -> None:
    registry.add(model)
    Run.objects.filter(pk=run.pk).delete()
    wrong = [(split, each) for split in judged for each in judged[split] if not each.is_right]
    for group in batched(wrong, 500):
        # A scan may have been erased meanwhile.
        left = Scan.objects.only("pk").in_bulk([each.scan for _, each in group])
        Mistake.objects.bulk_create(
            Mistake(
                model=model,
                scan_id=each.scan,
                split=split,
                design_id=each.design,
                answered_id=each.best if each.known else None,
                probability=each.probability,
            )
            for split, each in group
            if each.scan in left
        )
