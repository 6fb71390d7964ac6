from django.db import models

from idcurate.core.models import User
from labeler.models.datasets import Dataset
from labeler.models.scans import Scan
from prado.codes import NOT_A_DOCUMENT, NOT_IN_CATALOG
from prado.models import Design, Side


class Label(models.Model):
    """A decision on a scan. Rows are only ever added: an undo is a row that cancels another."""

    class Kind(models.TextChoices):
        DESIGN = "design"
        UNLISTED = NOT_IN_CATALOG, "Not in the catalog"
        NO_DOCUMENT = NOT_A_DOCUMENT, "Not a document"
        FAMILY = "family", "Version cannot be told"
        UNDO = "undo"

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="history")
    kind = models.CharField(max_length=10, choices=Kind)
    # They differ while `origin`, which the label was given as, is merged into another design.
    origin = models.ForeignKey(Design, models.PROTECT, null=True, blank=True, related_name="+")
    design = models.ForeignKey(Design, models.PROTECT, null=True, blank=True)
    side = models.CharField(max_length=5, choices=Side, blank=True)
    # Issuer and category, such as FRA-A, where the version cannot be told.
    family = models.CharField(max_length=22, blank=True)
    cancels = models.OneToOneField(
        "self", models.CASCADE, null=True, blank=True, related_name="cancelled_by"
    )
    # A reviewer's last word, which annotators cannot change.
    is_ruling = models.BooleanField(default=False)
    # An answer on a gold scan, which measures its author and decides nothing.
    is_trial = models.BooleanField(default=False)
    # The label that the scan had until then.
    before = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    # Shared by the labels of one key press: they are stored once, and undone together.
    step = models.CharField(max_length=40, blank=True, db_index=True)
    checked = models.BooleanField(default=True)
    # Empty when the label was imported.
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True)
    # The scan's, on people's rows alone, so that their work is counted without reading any scan.
    dataset = models.ForeignKey(
        Dataset, models.CASCADE, null=True, blank=True, related_name="+", db_index=False
    )
    shown = models.ForeignKey(Design, models.SET_NULL, null=True, blank=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "cancels", "created"], name="work_by_time"),
            models.Index(fields=["dataset", "cancels", "user"], name="work_by_person"),
        ]

    def __str__(self) -> str:
        return self.design.code if self.design else self.family or self.kind

    @property
    def verdict(self) -> tuple[str, int | None, str]:
        """Equal for labels that agree, whatever their side."""
        return self.kind, self.design_id, self.family


class Suggestion(models.Model):
    """One method's answer for one scan; `answer` is a labeler.suggestions.Answer."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="suggestions", db_index=False)
    method = models.CharField(max_length=40)
    version = models.CharField(max_length=64)
    answer = models.JSONField()
    # The design that it names, if any, for counting hits.
    named = models.PositiveBigIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "method"], name="one_per_method")]
        indexes = [models.Index(fields=["method", "scan", "named"], name="for_hits")]

    def __str__(self) -> str:
        return f"{self.method} on scan {self.scan_id}"
