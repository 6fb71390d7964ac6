from django.db import models

from labeler.models.datasets import Dataset
from labeler.models.scans import Scan, Split
from prado.models import Design, Side


class Snapshot(models.Model):
    """A frozen list of scans, labels and splits."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="snapshots")
    seed = models.PositiveIntegerField()
    complete = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"


class SnapshotItem(models.Model):
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="items")
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="+")
    design = models.ForeignKey(Design, models.PROTECT, related_name="+", db_index=False)
    side = models.CharField(max_length=5, choices=Side, blank=True)
    split = models.CharField(max_length=10, choices=Split)

    def __str__(self) -> str:
        return f"Scan {self.scan_id} in snapshot {self.snapshot_id}"


class Export(models.Model):
    """A ZIP kept for download."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="exports")
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT)
    file = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()
    counts = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Export {self.pk}"
