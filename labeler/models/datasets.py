from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from idcurate.core.models import Role, User

valid_name = RegexValidator(
    r"^\w([\w .-]*\w)?\Z",
    "A dataset's name has letters, digits and underscores, with spaces, dots or hyphens between.",
)
share = [MinValueValidator(0), MaxValueValidator(1)]
LONGEST_RETENTION = 100 * 366


def folder_of(dataset_id: int) -> str:
    """Holds every stored file that comes from this dataset's scans."""
    return f"datasets/{dataset_id}"


class Dataset(models.Model):
    name = models.CharField(max_length=80, unique=True, validators=[valid_name])
    overlap = models.FloatField(
        default=0, validators=share, help_text="The share of scans that two people label."
    )
    gold_share = models.FloatField(
        default=0.05, validators=share, help_text="How often an annotator gets a gold scan."
    )
    archived = models.BooleanField(default=False, help_text="Read-only, and listed last.")
    retention_days = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(LONGEST_RETENTION)],
        help_text="Scans are erased this long after they were imported.",
    )
    keeps_zone_text = models.BooleanField(
        default=False, help_text="Keep the names and numbers of machine-readable zones."
    )
    legal_hold = models.BooleanField(default=False, help_text="Nothing is erased or moved away.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["archived", "name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.name])

    @property
    def folder(self) -> str:
        return folder_of(self.pk)


class Membership(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)

    class Meta:
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Invitation(models.Model):
    """A link that makes one person a member. Only its hash is kept."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class Tag(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=60)
    keeps_out = models.BooleanField("keeps scans out of training and exports", default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="each_tag_once")]

    def __str__(self) -> str:
        return self.name


class Move(models.Model):
    """The scans that a job moves. Its row holds no filter, which may name a person's file."""

    origin = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    target = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    scans = models.JSONField()

    def __str__(self) -> str:
        return f"Move {self.pk}"
