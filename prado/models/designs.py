from typing import Any

from django.db import models
from django.urls import reverse

from idcurate.core.text import same_key, search_key
from prado.codes import MAX_CODE_LENGTH, PRADO_CODE


def design_key(code: str, dataset_id: int | None = None) -> str:
    """Two datasets may each have a design of one code. No code holds a slash."""
    return same_key(code) + (f"/{dataset_id}" if dataset_id else "")


class Design(models.Model):
    """One kind of document, and a class of the dataset."""

    code = models.CharField(max_length=MAX_CODE_LENGTH, db_index=True)
    key = models.TextField(unique=True, editable=False)
    title = models.CharField(max_length=500, blank=True)
    issuer = models.CharField(max_length=20, blank=True, db_index=True)
    issuer_name = models.CharField(max_length=200, blank=True)
    category = models.CharField(max_length=1, blank=True)
    category_name = models.CharField(max_length=200, blank=True)
    type = models.CharField(max_length=1, blank=True)
    type_name = models.CharField(max_length=200, blank=True)
    year = models.PositiveSmallIntegerField("first issued in", null=True, blank=True)
    first_issued = models.DateField("first issued on", null=True, blank=True)
    # All that its PRADO page says, in order: [{"heading": text, "fields": [[label, value], ...]}].
    details = models.JSONField(default=list, blank=True, editable=False)

    withdrawn = models.BooleanField("no longer listed by PRADO", default=False, editable=False)
    retired = models.BooleanField(default=False, help_text="Neither suggested nor offered.")
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, editable=False, related_name="aliases"
    )

    # The id of the one dataset that knows it, where it was discovered; empty for the catalog's.
    private_to = models.PositiveBigIntegerField(null=True, blank=True, editable=False)

    search_text = models.TextField(editable=False)
    updated = models.DateTimeField(auto_now=True, db_index=True)

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key, self.issuer = design_key(self.code, self.private_to), self.issuer.upper()
        if self._state.adding and (prado := PRADO_CODE.fullmatch(self.code)):
            for part, letters in prado.groupdict().items():
                setattr(self, part, getattr(self, part) or letters)
        self.year = self.first_issued.year if self.first_issued else self.year
        words = [self.code, self.title, self.issuer, self.issuer_name, self.category_name]
        self.search_text = search_key(" ".join([*words, str(self.year or "")]))
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("design", args=[self.code])

    @property
    def is_local(self) -> bool:
        return not PRADO_CODE.fullmatch(self.code)

    def resolved(self) -> "Design":
        """Itself, or the design that it has been merged into."""
        return self.merged_into.resolved() if self.merged_into else self
