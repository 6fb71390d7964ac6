"""A dataset's model versions, of which one per method is active."""

from django.db import transaction
from django.db.models import Max, QuerySet

from classifier.models import ModelVersion
from idcurate.core import files
from idcurate.core.errors import ConflictError, StoppedError
from idcurate.core.models import Job, Role, User
from labeler import access
from labeler.datasets import start_job
from labeler.models import Dataset

# Fields that grow with the catalog, and that no list shows.
BULKY = ("classes", "report", "curves", "hashes")


def active_model(dataset: Dataset | None, method: str) -> ModelVersion | None:
    return ModelVersion.objects.filter(dataset=dataset, method=method, active=True).first()


def required_model(dataset: Dataset | None, method: str) -> ModelVersion:
    if dataset is None:
        raise StoppedError(
            f"{method} belongs to the dataset that it was trained on. Name the dataset."
        )
    if model := active_model(dataset, method):
        return model
    raise StoppedError(f"{dataset} has no trained {method} yet. Train one first.")


def administered_by(user: User) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(dataset__in=access.visible_to(user, Role.ADMIN))


@transaction.atomic
def add(model: ModelVersion) -> None:
    """If it is marked as active, it takes over."""
    model.version = 1 + _beside(model).aggregate(last=Max("version", default=0))["last"]
    if model.active:
        _activate(model)
    else:
        model.save()


def switch_to(model: ModelVersion, user: User) -> Job:
    """Make a version the active one, and have the suggestions follow."""
    model.require_no_erased()
    _activate(model)
    return start_job("suggest", model.dataset, user)


def delete(model: ModelVersion) -> None:
    if not ModelVersion.objects.filter(pk=model.pk, active=False).delete()[0]:
        raise ConflictError("This version is active. Make another one active first.")
    files.delete_folder(model.folder)


@transaction.atomic
def _activate(model: ModelVersion) -> None:
    _beside(model).update(active=False)
    model.active = True
    model.save()


def _beside(model: ModelVersion) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(dataset=model.dataset, method=model.method)
