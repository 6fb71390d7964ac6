from typing import Any

from django.db import models
from django.db.models.deletion import Collector

from labeler.models.datasets import Dataset
from labeler.models.scans import Scan, Split
from prado.models import Design, Side

# Percent for train, validation and test.
DEFAULT_SHARES = (60, 20, 20)


def default_shares() -> list[int]:
    return list(DEFAULT_SHARES)


def leave_tombstone(collector: Collector, field: Any, items: Any, using: str) -> None:
    """An `on_delete` that keeps ids, label and split, and wipes what came from the scan."""
    for name, value in [("erased", True), ("metadata", None), ("quad", None)]:
        collector.add_field_update(field.model._meta.get_field(name), value, items)


class Snapshot(models.Model):
    """A frozen list of scans, labels and splits."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="snapshots")
    name = models.CharField(max_length=80)
    seed = models.PositiveIntegerField()
    shares = models.JSONField(default=default_shares)
    automatic = models.BooleanField("holds automatic labels too", default=False)
    counts = models.JSONField(default=dict)
    complete = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="snapshot_named")]

    def __str__(self) -> str:
        return self.name

    @property
    def span(self) -> models.Q:
        """True of the items that belong to it."""
        return models.Q(since__lte=self.pk) & (models.Q(until=None) | models.Q(until__gt=self.pk))

    @property
    def entries(self) -> models.QuerySet["SnapshotItem"]:
        """All of it: tombstones, automatic labels and labels that are no design too."""
        return SnapshotItem.objects.filter(self.span, dataset=self.dataset_id)

    @property
    def items(self) -> models.QuerySet["SnapshotItem"]:
        """The scans that have a checked design, and still exist."""
        return self.entries.filter(erased=False, design__isnull=False).exclude(
            given_by=SnapshotItem.GivenBy.MODEL
        )


class SnapshotItem(models.Model):
    """A scan as it was in a run of snapshots, so that a snapshot stores only what has changed."""

    class GivenBy(models.TextChoices):
        PERSON = "person"
        IMPORT = "import"
        MODEL = "model"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    # Ids of the first snapshot that has it and the first that no longer does. Both may be deleted.
    since = models.PositiveBigIntegerField()
    until = models.PositiveBigIntegerField(null=True, blank=True)
    scan = models.ForeignKey(Scan, leave_tombstone, related_name="+", db_constraint=False)
    erased = models.BooleanField(default=False)

    # The design's code at the time, or a label that is no design and then has no split.
    label = models.CharField(max_length=120)
    design = models.ForeignKey(
        Design, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    side = models.CharField(max_length=5, choices=Side, blank=True)
    given_by = models.CharField(max_length=6, choices=GivenBy)
    split = models.CharField(max_length=10, choices=Split, blank=True)
    # The lowest id among the scans of its document and their duplicates.
    group = models.PositiveBigIntegerField()
    quad = models.JSONField(null=True, blank=True)
    metadata = models.JSONField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["dataset", "scan"], name="items_by_scan")]

    def __str__(self) -> str:
        return f"Scan {self.scan_id} since snapshot {self.since}"


class Export(models.Model):
    """A ZIP kept for download."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="exports")
    snapshot = models.ForeignKey(Snapshot, models.RESTRICT)
    # The fields of labeler.exports.options.Options.
    options = models.JSONField(default=dict)
    file = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64, blank=True)
    counts = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Export {self.pk}"
