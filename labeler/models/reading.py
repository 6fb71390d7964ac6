"""What is read from scans. The labeler keeps it, and does not know who reads it."""

from django.db import models

from labeler.models.datasets import Dataset
from labeler.models.scans import Scan
from prado.models import Reference


class Zone(models.Model):
    """A scan's machine-readable zone. All but `basis` is empty unless it has a valid one."""

    scan = models.OneToOneField(Scan, models.CASCADE, primary_key=True, related_name="zone")
    # The reader's version. A row goes when its scan's pixels change.
    basis = models.CharField(max_length=40)
    # Equal for scans of one document; see labeler.zones.
    digest = models.CharField(max_length=32, blank=True, db_index=True)
    issuer = models.CharField(max_length=3, blank=True)
    category = models.CharField(max_length=1, blank=True)
    # Names and numbers, where the dataset keeps them.
    text = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Zone of scan {self.scan_id}"


class Field(models.Model):
    """A named place on a reference, where each holder's document says something else."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="fields")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="fields")
    name = models.CharField(max_length=60)
    # Left, top, right and bottom, as shares of the reference's size.
    box = models.JSONField()
    is_text = models.BooleanField(default=True, help_text="Otherwise it is only redacted.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "reference", "name"], name="each_field_once")
        ]

    def __str__(self) -> str:
        return self.name


class Placement(models.Model):
    """Where a reference that has fields lies on a scan. Without `reference`, none fits."""

    scan = models.OneToOneField(Scan, models.CASCADE, primary_key=True, related_name="placement")
    # A hash of the design and the fields that it was made for.
    basis = models.CharField(max_length=40)
    reference = models.ForeignKey(Reference, models.CASCADE, null=True, related_name="+")
    quad = models.JSONField(null=True)
    # The portraits and the machine-readable zone, as boxes like a field's.
    personal = models.JSONField(default=list)
    is_read = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Placement on scan {self.scan_id}"


class Text(models.Model):
    """What a field says on one scan. With corners of its own, a checked one outlives its field."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="texts", db_index=False)
    field = models.CharField(max_length=60)
    quad = models.JSONField()
    text = models.TextField(blank=True)
    confidence = models.FloatField()
    checked = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["scan", "field"], name="one_text_each")]
        indexes = [models.Index(fields=["checked", "scan"], name="to_check")]

    def __str__(self) -> str:
        return f"Text {self.pk}"
