from django.db import models

from labeler.models import Dataset, Snapshot


class ModelVersion(models.Model):
    """One training run's outcome. `classes` has a [design id, side] for each output."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="model_versions")
    method = models.CharField(max_length=40)
    version = models.PositiveIntegerField()
    active = models.BooleanField(default=False)
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT)
    classes = models.JSONField()
    preprocessing = models.CharField(max_length=100)
    backbone = models.CharField(max_length=200)
    folder = models.CharField(max_length=200)
    trained_on = models.PositiveIntegerField("training scans")
    tested_on = models.PositiveIntegerField("test scans")
    validation_accuracy = models.FloatField(null=True, blank=True)
    accuracy = models.FloatField("test accuracy", null=True, blank=True)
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
