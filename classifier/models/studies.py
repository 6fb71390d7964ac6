"""Comparisons of methods."""

from typing import Any

from django.db import models
from django.urls import reverse

from idcurate.core.models import Job
from labeler.models import Dataset


class Study(models.Model):
    """What was asked, and what has been measured so far. It holds no scan's answer."""

    FORMAT = 1

    class Kind(models.TextChoices):
        METHODS = "methods", "Methods on the checked scans"
        ABERRATIONS = "aberrations", "Faults on the references"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="studies")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.METHODS)
    methods = models.JSONField(default=list)
    folds = models.PositiveSmallIntegerField(default=3)
    tested_on = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="+")
    sizes = models.JSONField("training sizes", default=list)
    sample = models.PositiveIntegerField("most scans or references")
    seed = models.PositiveIntegerField(default=0)

    format = models.PositiveSmallIntegerField(default=FORMAT)
    # What it was measured on, and a row for each method: see docs/comparing.md.
    scope = models.JSONField(default=dict)
    rows = models.JSONField(default=list)
    complete = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"Study {self.pk} of {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.dataset.name, self.pk])

    @property
    def measured(self) -> list[dict[str, Any]]:
        return [row for row in self.rows if "error" not in row]

    @property
    def progress(self) -> str:
        """A command's study has no job to tell whether it still runs."""
        if self.job:
            return self.job.state
        return Job.State.DONE if self.complete else "unfinished"

    @property
    def folder(self) -> str:
        return f"{self.dataset.folder}/studies/{self.pk}"

    def picture_file(self, method: str, fault: str) -> str:
        """The keypoints that a method finds on the first spoiled reference."""
        return f"{self.folder}/{method}-{fault}.jpg"
