from typing import Any

from django.db import models

from idcurate.core import files
from idcurate.core.pictures import Picture
from prado.models.designs import Design

REFERENCE_SIDE = 600


class Side(models.TextChoices):
    RECTO = "recto"
    VERSO = "verso"


class CatalogPicture(models.Model):
    sha256 = models.CharField(max_length=64, db_index=True)
    file = models.CharField(max_length=200)
    number = models.CharField("PRADO's image number", max_length=20, blank=True)
    # What PRADO calls it, such as "Biodata page" or "UV feature".
    caption = models.CharField(max_length=200, blank=True)

    class Meta:
        abstract = True

    def picture(self) -> Picture:
        return Picture(files.read(self.file))


class Reference(CatalogPicture):
    """A picture of one whole side of a design, in ordinary light."""

    # They differ while `origin`, which the picture came with, is merged into another design.
    origin = models.ForeignKey(Design, models.CASCADE, related_name="own_references")
    design = models.ForeignKey(Design, models.CASCADE, related_name="references")
    side = models.CharField(max_length=5, choices=Side, blank=True)
    is_thumbnail = models.BooleanField(default=False)
    # Set on indexing, where the picture is too plain to be matched.
    is_blank = models.BooleanField(default=False, editable=False)
    # The id of the one dataset that may see and use it; empty for the shared catalog.
    private_to = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    # The id of the dataset whose scan this is, while an admin shares it with all others.
    shared_by = models.PositiveBigIntegerField(null=True, blank=True, editable=False)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["origin", "sha256"],
                condition=models.Q(private_to=None),
                name="one_shared_reference_per_picture",
            )
        ]

    def __str__(self) -> str:
        return f"Reference {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.design = self.origin.resolved()
        super().save(*args, **kwargs)

    @property
    def image_route(self) -> str:
        return "private-reference-image" if self.private_to else "reference-image"


class DetailPicture(CatalogPicture):
    """A picture that is shown and never matched: a security feature, or one of unknown kind."""

    design = models.ForeignKey(Design, models.CASCADE, related_name="detail_pictures")
    is_feature = models.BooleanField(default=True)
    # The side that it is listed under, as PRADO names it.
    section = models.CharField(max_length=200, blank=True)
    light = models.CharField(max_length=50, blank=True)
    remark = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Detail {self.pk}"
