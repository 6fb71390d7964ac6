"""What audits and discovery found."""

from django.db import models

from labeler.models import Dataset, Scan
from prado.models import Design, Side


class Profile(models.Model):
    """What is measured once on a scan's pixels. All is empty where they could not be read."""

    scan = models.OneToOneField(Scan, models.CASCADE, primary_key=True, related_name="profile")
    # All that the measures depend on, with their version; see classifier.findings.staleness.
    basis = models.TextField()
    # The design whose scans were last searched for duplicates of it, or 0 for no design.
    searched_in = models.PositiveBigIntegerField(null=True, blank=True)
    sharpness = models.FloatField(null=True, blank=True)
    glare = models.FloatField(null=True, blank=True)
    brightness = models.FloatField(null=True, blank=True)
    outside = models.FloatField(null=True, blank=True)
    length = models.FloatField(null=True, blank=True)
    quad = models.JSONField(null=True, blank=True)
    prints = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"Profile of scan {self.scan_id}"


class Audit(models.Model):
    """A dataset's latest. `left_out` holds a sentence for each thing that it could not check."""

    dataset = models.OneToOneField(Dataset, models.CASCADE)
    finished = models.DateTimeField(auto_now=True)
    left_out = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Audit of {self.dataset}"


class Finding(models.Model):
    """One that a person has settled is kept, so that later audits do not raise it again."""

    class State(models.TextChoices):
        OPEN = "open"
        FIXED = "fixed"
        DISMISSED = "dismissed"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="findings", db_index=False)
    kind = models.CharField(max_length=20)
    # A hash of what it is about, which is the same in every audit.
    key = models.CharField(max_length=32)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    reason = models.CharField(max_length=200)
    weight = models.FloatField()
    # The design that is proposed, or that it is about.
    design = models.ForeignKey(Design, models.CASCADE, null=True, blank=True, related_name="+")
    side = models.CharField(max_length=5, choices=Side, blank=True)
    # What the fix needs to be undone.
    receipt = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "kind", "key"], name="found_once")
        ]

    def __str__(self) -> str:
        return f"Finding {self.pk}"


class Mention(models.Model):
    """A finding's scan. With `label_id`, the finding stands only while that label does."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="mentions")
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="+")
    label_id = models.PositiveBigIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Scan {self.scan_id} in finding {self.finding_id}"


class Discovery(models.Model):
    """Unknown scans that seem to be of one design. `design` is set once a person has named it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="discoveries")
    best = models.ForeignKey(Scan, models.CASCADE, related_name="+")
    # How many holders its picture, which lies beside the best scan's, was made from.
    holders = models.PositiveIntegerField()
    scans = models.ManyToManyField(Scan, related_name="+")
    design = models.ForeignKey(Design, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        verbose_name_plural = "discoveries"

    def __str__(self) -> str:
        return f"Discovery {self.pk}"

    @property
    def file(self) -> str:
        return f"{self.best.stored.cache}.discovery{self.pk}"
