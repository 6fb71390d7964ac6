import uuid

from django.db import models

from labeler.models.datasets import Dataset


class Erasure(models.Model):
    """An order to erase. It is carried out again and again until it is `finished`."""

    class Reason(models.TextChoices):
        REQUEST = "request"
        RETENTION = "retention"
        DELETION = "deletion", "The dataset was deleted"
        REPLAY = "replay", "Replayed from the ledger"

    # The same in the ledger, and in every restored copy.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    reason = models.CharField(max_length=10, choices=Reason)
    person = models.CharField(max_length=150)
    # A labeler.erasure.marks.Mark for each scan.
    marks = models.JSONField()
    # The id of the dataset that goes with them.
    deletes = models.PositiveBigIntegerField(null=True, blank=True)
    # Those that hold the scans, or once did.
    datasets = models.ManyToManyField(Dataset, related_name="erasures")
    # Ids of the audit log's entries for what left idcurate with them in it.
    copies = models.JSONField(null=True, blank=True)
    counts = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
