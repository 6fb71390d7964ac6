from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse

from idcurate.core.models import Role, User

valid_name = RegexValidator(
    r"^\w([\w .-]*\w)?\Z",
    "A dataset's name has letters, digits and underscores, with spaces, dots or hyphens between.",
)


class Dataset(models.Model):
    name = models.CharField(max_length=80, unique=True, validators=[valid_name])
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.name])

    @property
    def folder(self) -> str:
        """Holds every stored file that comes from this dataset's scans."""
        return f"datasets/{self.pk}"


class Membership(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)

    class Meta:
        verbose_name = "member"
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
