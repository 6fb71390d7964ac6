from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from idcurate.core.errors import StoppedError
from idcurate.core.models import Job, User
from labeler.models import Dataset, Scan, Snapshot, Split
from prado.models import Design

MAX_EPOCHS = 1000


class Attempt(models.Model):
    """What a training run starts from."""

    snapshot = models.ForeignKey(Snapshot, models.RESTRICT)
    folder = models.CharField(max_length=200)
    learner = models.CharField(max_length=40, default="cnn")
    seed = models.PositiveIntegerField(default=0)
    max_epochs = models.PositiveIntegerField(null=True, blank=True)
    # The dataset's newest label then, and a hash that changes with labels and references.
    last_label = models.PositiveBigIntegerField(default=0)
    inputs = models.CharField(max_length=64, blank=True)
    # Ids of the scans that were shared as references then, which it learns from like any other.
    shared_scans = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True


class Run(Attempt):
    """Training that is under way, or was killed and can be resumed."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "learner"], name="one_run_each")]

    def __str__(self) -> str:
        return f"Run {self.pk}"


class ModelVersion(Attempt):
    """One training run's outcome. `classes` has a [design id, side] for each output."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="model_versions")
    method = models.CharField(max_length=40)
    version = models.PositiveIntegerField()
    active = models.BooleanField(default=False)
    # Why training did or did not make it the active one.
    verdict = models.TextField(blank=True)
    learned_erased = models.BooleanField("learned from a scan that was erased", default=False)
    # The SHA-256 of each file that training left.
    hashes = models.JSONField(default=dict, blank=True)
    classes = models.JSONField()
    preprocessing = models.CharField(max_length=100)
    backbone = models.CharField(max_length=200)
    trained_on = models.PositiveIntegerField("training scans")
    validated_on = models.PositiveIntegerField("validation scans", default=0)
    tested_on = models.PositiveIntegerField("test scans")
    validation_accuracy = models.FloatField(null=True, blank=True)
    accuracy = models.FloatField("test accuracy", null=True, blank=True)
    # A core.progress.Epoch for each epoch, and a versions.scoring.Report on the test split.
    curves = models.JSONField(default=list, blank=True)
    report = models.JSONField(null=True, blank=True)
    seconds = models.FloatField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "model"
        constraints = [
            models.UniqueConstraint(fields=["dataset", "method", "version"], name="numbered"),
            models.UniqueConstraint(
                fields=["dataset", "method"], condition=models.Q(active=True), name="one_active"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.method} {self.version} of {self.dataset}"

    def require_no_erased(self) -> None:
        if self.learned_erased:
            raise StoppedError(f"{self} learned from a scan that has been erased. Train it again.")


class Mistake(models.Model):
    """A validation or test scan that a model got wrong. `answered` is empty for "unknown"."""

    model = models.ForeignKey(ModelVersion, models.CASCADE, related_name="mistakes")
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="+")
    split = models.CharField(max_length=10, choices=Split)
    design = models.ForeignKey(Design, models.CASCADE, related_name="+")
    answered = models.ForeignKey(Design, models.CASCADE, null=True, blank=True, related_name="+")
    probability = models.FloatField()

    def __str__(self) -> str:
        return f"Mistake on scan {self.scan_id}"


class Retraining(models.Model):
    """When a dataset trains without being asked. Its jobs run in the name of `set_by`."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="+")
    learner = models.CharField(max_length=40, default="cnn")
    every_hours = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(24 * 366)]
    )
    next_run = models.DateTimeField(null=True, blank=True)
    after_labels = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(10**7)]
    )
    # The newest label when it last started a job, so that a failing job is not started for ever.
    last_label = models.PositiveBigIntegerField(default=0)
    set_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Retraining of {self.dataset}"
