from django.db import models

from idcurate.core.models import User
from labeler.models.scans import Scan
from prado.codes import NOT_A_DOCUMENT, NOT_IN_CATALOG
from prado.models import Design, Side


class Label(models.Model):
    """A decision on a scan. Rows are only ever added; the scan points to the one that holds."""

    class Kind(models.TextChoices):
        DESIGN = "design"
        UNLISTED = NOT_IN_CATALOG, "Not in the catalog"
        NO_DOCUMENT = NOT_A_DOCUMENT, "Not a document"

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="history")
    kind = models.CharField(max_length=10, choices=Kind)
    # They differ while `origin`, which the label was given as, is merged into another design.
    origin = models.ForeignKey(Design, models.PROTECT, null=True, blank=True, related_name="+")
    design = models.ForeignKey(Design, models.PROTECT, null=True, blank=True)
    side = models.CharField(max_length=5, choices=Side, blank=True)
    checked = models.BooleanField(default=True)
    # Empty when the label was imported.
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True)
    shown = models.ForeignKey(Design, models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.design.code if self.design else self.kind


class Suggestion(models.Model):
    """One method's answer for one scan; `answer` is a labeler.suggestions.Answer."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="suggestions", db_index=False)
    method = models.CharField(max_length=40)
    version = models.CharField(max_length=64)
    answer = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "method"], name="one_per_method")]

    def __str__(self) -> str:
        return f"{self.method} on scan {self.scan_id}"
