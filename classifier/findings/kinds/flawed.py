"""Scans whose picture is poor: one of their profile's measures is past a limit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db.models import Q

from classifier.findings.kinds.base import Excluding, Found, Inspection
from classifier.models.findings import Profile
from labeler.models import Label

SHORTEST = 250  # pixels; the text of a smaller document cannot be read


@dataclass
class Flawed(Excluding):
    name: str
    title: str
    limit: Q
    # The reason, and the weight.
    describe: Callable[[Profile], tuple[str, float]]
    fixing = "Exclude"
    dismissing = "Good enough"

    def find(self, inspection: Inspection) -> Iterator[Found]:
        documents = inspection.scans.exclude(label__kind=Label.Kind.NO_DOCUMENT)
        for profile in Profile.objects.filter(self.limit, scan__in=documents).defer("prints"):
            yield Found([profile.scan_id], *self.describe(profile))


UNREADABLE = Flawed(
    "unreadable",
    "Unreadable",
    Q(length=None),
    lambda _: ("Its stored file is missing or damaged.", 0),
)
KINDS = [
    Flawed(
        "blurred",
        "Blurred",
        Q(sharpness__lt=1.29, length__gte=SHORTEST),
        lambda one: ("Its fine print is lost to blur or shake.", -(one.sharpness or 0)),
    ),
    Flawed(
        "glare",
        "Glare",
        Q(glare__gt=0.012),
        lambda one: (f"A reflection burns out {one.glare:.0%} of the document.", one.glare or 0),
    ),
    Flawed(
        "dark",
        "Dark",
        Q(brightness__lt=0.33),
        lambda one: (
            f"Its lightest parts are {one.brightness:.0%} of white.",
            -(one.brightness or 0),
        ),
    ),
    Flawed(
        "cut_off",
        "Cut off",
        Q(outside__gt=0.04),
        lambda one: (f"{one.outside:.0%} of the document is out of the frame.", one.outside or 0),
    ),
    Flawed(
        "tiny",
        "Tiny",
        Q(length__lt=SHORTEST),
        lambda one: (f"The document is {one.length:.0f} pixels long.", -(one.length or 0)),
    ),
    UNREADABLE,
]
