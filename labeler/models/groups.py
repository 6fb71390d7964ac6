from django.db import models

from labeler.models.datasets import Dataset
from labeler.models.scans import Scan


class Pile(models.Model):
    """Scans picked by something other than a filter, such as a finding. `pile=` filters by it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="piles")
    title = models.CharField(max_length=200)
    scans = models.ManyToManyField(Scan, related_name="piles")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title


class Link(models.Model):
    """Two scans that must share a split, although they are not of one `Document` row."""

    class Kind(models.TextChoices):
        DUPLICATE = "duplicate", "The same photo"
        SAME_DOCUMENT = "same_document", "Different photos of one document"

    earlier = models.ForeignKey(Scan, models.CASCADE, related_name="+", db_index=False)
    later = models.ForeignKey(Scan, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["earlier", "later"], name="linked_once")]

    def __str__(self) -> str:
        return f"Scans {self.earlier_id} and {self.later_id}"
