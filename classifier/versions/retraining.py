"""Start training: on request, on a schedule, or after enough new checked labels."""

from datetime import timedelta

from django.db.models import Max, QuerySet
from django.utils import timezone

from classifier.models.versions import ModelVersion, Retraining
from classifier.versions import runs
from idcurate.core import jobs
from idcurate.core.models import Job, Role, User
from labeler import access, snapshots
from labeler.datasets import JOBS
from labeler.models import Dataset


def start_training(
    dataset: Dataset, user: User | None, method: str, seed: int = 0, epochs: int | None = None
) -> Job:
    options = {"method": method, "seed": seed, "epochs": epochs}
    title = f"{JOBS['train']} {method}: {dataset}"
    return jobs.start("train", title, user, dataset_id=dataset.pk, **options)


def unfinished_jobs(dataset: Dataset) -> QuerySet[Job]:
    unfinished = Job.objects.filter(kind="train", state__in=jobs.UNFINISHED)
    return unfinished.filter(arguments__dataset_id=dataset.pk)


def new_labels(rule: Retraining) -> int:
    """Scans that got a checked label since its learner last started."""
    trained = _versions(rule).aggregate(last=Max("last_label", default=0))["last"]
    checked = snapshots.checked_scans(rule.dataset)
    return checked.filter(label__gt=max(trained, rule.last_label)).count()


def start_what_is_due() -> None:
    rules = Retraining.objects.filter(dataset__archived=False).select_related("dataset")
    for rule in rules.exclude(every_hours=None, after_labels=None):
        if unfinished_jobs(rule.dataset).exists():
            continue
        on_schedule = _takes_its_turn(rule) and _has_news(rule)
        if on_schedule or (rule.after_labels and new_labels(rule) >= rule.after_labels):
            rules.filter(pk=rule.pk).update(last_label=runs.last_label(rule.dataset))
            start_training(rule.dataset, _owner(rule), rule.learner)


def _takes_its_turn(rule: Retraining) -> bool:
    """Turns that passed while the server was off count as one, and the hour of day is kept."""
    now = timezone.now()
    if not (rule.every_hours and rule.next_run and rule.next_run <= now):
        return False
    period = timedelta(hours=rule.every_hours)
    following = rule.next_run + period * ((now - rule.next_run) // period + 1)
    unchanged = Retraining.objects.filter(pk=rule.pk, next_run=rule.next_run)
    return bool(unchanged.update(next_run=following))


def _has_news(rule: Retraining) -> bool:
    newest = _versions(rule).order_by("pk").values_list("inputs", flat=True).last()
    return newest != runs.inputs_of(rule.dataset)


def _versions(rule: Retraining) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(dataset=rule.dataset, learner=rule.learner)


def _owner(rule: Retraining) -> User | None:
    """Whoever starts a job can read its log, so it must be someone who still may."""
    user = rule.set_by
    may = user and access.visible_to(user, Role.ADMIN).filter(pk=rule.dataset_id).exists()
    return user if may else None
