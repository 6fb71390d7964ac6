from django.db import models

from labeler.models import Dataset


class IndexBase(models.Model):
    """A published, immutable part of the matcher's index. Its files exist before this row does."""

    features_version = models.CharField(max_length=100)
    folder = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Index {self.pk}"


class MatcherFit(models.Model):
    """The matcher's probabilities, fitted again to one dataset's checked labels."""

    dataset = models.OneToOneField(Dataset, models.CASCADE)
    features_version = models.CharField(max_length=100)
    calibration = models.JSONField()
    labels = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Calibration of {self.dataset}"
