from django.db import models

from labeler.models import Dataset, Label, Pile


class SpotCheck(models.Model):
    """A random sample of the automatic labels that a dataset had, for people to check."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="spot_checks")
    pile = models.OneToOneField(Pile, models.CASCADE)
    population = models.PositiveIntegerField()
    # Kept apart from `labels`, which lose a row when a scan is erased.
    size = models.PositiveIntegerField()
    labels = models.ManyToManyField(Label, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Spot check {self.pk}"
