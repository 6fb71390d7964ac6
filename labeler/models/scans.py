import random
from dataclasses import dataclass

from django.db import models
from django.utils import timezone

from idcurate.core import files, hazards
from idcurate.core.errors import BadFileError
from idcurate.core.geometry import Quad
from idcurate.core.models import User
from idcurate.core.pictures import Box, Picture
from idcurate.core.prepared import prepared
from labeler.models.datasets import Dataset, Tag, folder_of
from prado.models import Design, Reference, Side

AS_IMPORTED = models.Q(file__endswith=models.F("sha256"))
NOTED = models.Q(note__gt="")
SET_ASIDE = models.Q(set_aside__gt="")
IN_OVERLAP = models.Q(opinions_wanted__gt=1)
UNFRAMED = models.Q(marked_unframed=True) | models.Q(
    corners__isnull=True, found_quad__isnull=True, probability__isnull=False
)


class Split(models.TextChoices):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


class State(models.TextChoices):
    OPEN = "open"
    CONFLICT = "conflict"
    # With a checked label; an automatic one is a state of its own.
    LABELLED = "labelled"
    AUTOMATIC = "automatic"
    EXCLUDED = "excluded"


def draw_lot() -> float:
    return random.random()


class Source(models.Model):
    """An imported file: byte for byte, unless some of its scans have been erased."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sources")
    # As it was imported. `file` ends in the hash of what is stored.
    sha256 = models.CharField(max_length=64)
    file = models.CharField(max_length=200)
    imported = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["dataset", "imported"], name="by_age")]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "sha256"], name="one_per_content")
        ]

    def __str__(self) -> str:
        return f"Source {self.pk}"

    @property
    def name(self) -> str:
        """The name that it was first imported under."""
        return min(self.names.all(), key=lambda each: each.pk).name


class SourceName(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="names", db_index=False)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "name"], name="each_name_once")]

    def __str__(self) -> str:
        return f"Name {self.pk}"


class Document(models.Model):
    """One holder's document. `key` is what a labels file called it, if anything."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="documents")
    key = models.TextField(blank=True)
    issuer = models.CharField(max_length=20, blank=True)
    year = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["dataset", "key"])]

    def __str__(self) -> str:
        return f"Document {self.pk}"


@dataclass(frozen=True)
class ScanFile:
    """Enough to decode a scan in a process that has no database."""

    file: str
    page: int
    box: Box | None
    cache: str
    scan: int
    set_aside: str

    def picture(self) -> Picture:
        if self.set_aside:
            raise BadFileError(self.set_aside)
        hazards.approach(self.scan)
        return Picture(files.read(self.file), self.page, self.box)


class Scan(models.Model):
    """One picture to label: a source, a page of it, or a box on a page."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="scans")
    source = models.ForeignKey(Source, models.CASCADE, related_name="scans")
    page = models.PositiveIntegerField(default=0)
    box = models.JSONField(null=True, blank=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    document = models.ForeignKey(
        Document, models.SET_NULL, null=True, blank=True, related_name="scans"
    )
    side = models.CharField("side as imported", max_length=5, choices=Side, blank=True)
    metadata = models.JSONField(default=dict, blank=True)

    # What its history comes to; see labeler.resolution.
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    label = models.OneToOneField(
        "Label", models.SET_NULL, null=True, blank=True, related_name="resolves"
    )
    design = models.ForeignKey(Design, models.PROTECT, null=True, blank=True, related_name="+")
    version = models.PositiveIntegerField(default=0)
    opinions_wanted = models.PositiveSmallIntegerField(default=1)
    # Its place in the random order, and whether it falls in the overlap.
    lot = models.FloatField(default=draw_lot)
    is_gold = models.BooleanField(default=False)
    # Kept for good, so that no model is ever scored on a scan that an earlier one trained on.
    split = models.CharField(max_length=10, choices=Split, blank=True)
    promoted_to = models.OneToOneField(Reference, models.SET_NULL, null=True, blank=True)

    set_aside = models.TextField("why its picture is not opened any more", blank=True)

    # What people said of it, beside its label.
    corners = models.JSONField(null=True, blank=True)
    marked_unframed = models.BooleanField(default=False)
    for_testing = models.BooleanField(default=False)
    is_odd = models.BooleanField("marked as the odd one out in a grid", default=False)
    # Whose key press, and which, marked it, so that undoing it takes the mark back.
    odd_step = models.CharField(max_length=60, blank=True)
    note = models.TextField(blank=True)
    tags = models.ManyToManyField(Tag, blank=True)

    # Copied from the suggestion that the labeler leads with.
    suggested_by = models.CharField(max_length=40, blank=True)
    suggested_version = models.CharField(max_length=64, blank=True)
    suggested = models.ForeignKey(Design, models.SET_NULL, null=True, blank=True)
    suggested_side = models.CharField(max_length=5, choices=Side, blank=True)
    probability = models.FloatField(null=True, blank=True)
    found_quad = models.JSONField(null=True, blank=True)
    methods_disagree = models.BooleanField(default=False)

    leased_to = models.ForeignKey(User, models.SET_NULL, null=True, blank=True)
    lease_ends = models.DateTimeField(null=True, blank=True)

    class Meta:
        # One for each order of the queue, and a small one for each rare flag.
        indexes = [
            # Its last columns let the methods' hits be counted without reading any scan.
            models.Index(
                fields=["dataset", "state", "id", "design", "split", "promoted_to"],
                name="as_imported",
            ),
            models.Index(fields=["dataset", "state", "design", "probability"], name="by_label"),
            models.Index(fields=["dataset", "state", "suggested", "probability"], name="by_design"),
            models.Index(fields=["dataset", "state", "probability"], name="least_sure"),
            models.Index(fields=["dataset", "state", "lot"], name="at_random"),
            *(
                models.Index(fields=["dataset"], condition=models.Q(**{flag: True}), name=flag)
                for flag in ("is_gold", "is_odd", "for_testing", "methods_disagree")
            ),
            models.Index(fields=["dataset"], condition=NOTED, name="noted"),
            models.Index(fields=["dataset"], condition=SET_ASIDE, name="set_aside"),
            models.Index(fields=["dataset"], condition=IN_OVERLAP, name="in_overlap"),
            models.Index(fields=["dataset"], condition=UNFRAMED, name="unframed"),
        ]

    def __str__(self) -> str:
        return f"Scan {self.pk}"

    @property
    def quad(self) -> Quad | None:
        return None if self.marked_unframed else self.corners or self.found_quad

    @property
    def unframed(self) -> bool:
        return self.quad is None and (self.marked_unframed or bool(self.suggested_by))

    @property
    def stored(self) -> ScanFile:
        cache = cache_of(self.dataset_id, self.pk)
        box = self.box and tuple(self.box)
        return ScanFile(self.source.file, self.page, box, cache, self.pk, self.set_aside)


def cache_of(dataset_id: int, scan_id: int) -> str:
    """What is made from a scan is stored under this name, with a suffix."""
    return f"{folder_of(dataset_id)}/derived/{scan_id // 1000}/{scan_id}"


@prepared
def scans_by_id(ids: list[int]) -> models.QuerySet[Scan]:
    return Scan.objects.filter(pk__in=ids)
