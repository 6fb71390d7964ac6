from typing import Any

from django.db import models

from idcurate.core import files
from idcurate.core.pictures import Picture
from idcurate.core.text import same_key, search_key
from prado.codes import MAX_CODE_LENGTH

REFERENCE_SIDE = 600


class Side(models.TextChoices):
    RECTO = "recto"
    VERSO = "verso"


class Design(models.Model):
    """One kind of document, and a class of the dataset."""

    code = models.CharField(max_length=MAX_CODE_LENGTH, unique=True)
    key = models.TextField(unique=True, editable=False)
    title = models.CharField(max_length=500, blank=True)
    issuer = models.CharField(max_length=20, blank=True, db_index=True)
    issuer_name = models.CharField(max_length=200, blank=True)
    category = models.CharField(max_length=1, blank=True)
    type = models.CharField(max_length=1, blank=True)
    year = models.PositiveSmallIntegerField("first issued in", null=True, blank=True)
    first_issued = models.DateField("first issued on", null=True, blank=True)
    search_text = models.TextField(editable=False)
    updated = models.DateTimeField(auto_now=True, db_index=True)

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key, self.issuer = same_key(self.code), self.issuer.upper()
        self.year = self.first_issued.year if self.first_issued else self.year
        words = [self.code, self.title, self.issuer, self.issuer_name, str(self.year or "")]
        self.search_text = search_key(" ".join(words))
        super().save(*args, **kwargs)


class Reference(models.Model):
    """A picture of one side of a design."""

    design = models.ForeignKey(Design, models.CASCADE, related_name="references")
    side = models.CharField(max_length=5, choices=Side, blank=True)
    sha256 = models.CharField(max_length=64)
    file = models.CharField(max_length=200)
    # The id of the one dataset that may see and use it; empty for the shared catalog.
    private_to = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["design", "sha256"],
                condition=models.Q(private_to=None),
                name="one_shared_reference_per_picture",
            )
        ]

    def __str__(self) -> str:
        return f"Reference {self.pk}"

    @property
    def features_file(self) -> str:
        return f"{self.file}.features"

    def picture(self) -> Picture:
        return Picture(files.read(self.file))
