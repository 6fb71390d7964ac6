"""Draw automatic labels for people to check, and say what follows from their answers."""

import random
from datetime import datetime
from typing import TypedDict

from django.db import transaction
from django.db.models import F

from classifier.autolabel.bound import CONFIDENCE, least_right
from classifier.models.spot_checks import SpotCheck
from idcurate.core.errors import UsageError
from labeler.automatic import withdraw_automatic
from labeler.groups import make_pile
from labeler.models import Dataset, State

# With none wrong, this many show that 99.2% are right, however large the dataset.
SAMPLE_SIZE = 400
MAX_SAMPLE_SIZE = 20_000


class Standing(TypedDict):
    pile: int
    created: datetime
    population: int
    size: int
    right: int
    waiting: int
    least_right: float | None
    statement: str


def draw(dataset: Dataset, size: int = SAMPLE_SIZE) -> SpotCheck:
    automatic = list(dataset.scans.filter(state=State.AUTOMATIC).values_list("pk", "label"))
    if not automatic:
        raise UsageError(f"{dataset} has no automatic labels to draw from.")
    scans, labels = zip(*random.sample(automatic, min(size, len(automatic))), strict=True)
    with transaction.atomic():
        pile = make_pile(dataset, "A random sample of the automatic labels", scans)
        check = dataset.spot_checks.create(pile=pile, population=len(automatic), size=len(scans))
        check.labels.set(labels)
    return check


def latest(dataset: Dataset) -> Standing | None:
    """Whatever nobody confirmed counts as wrong, such as a scan that was excluded or erased."""
    check = dataset.spot_checks.order_by("pk").last()
    if check is None:
        return None
    labels = check.labels.filter(scan__dataset=dataset)
    right = labels.filter(scan__state=State.LABELLED, scan__design=F("design")).count()
    waiting = labels.exclude(scan__state__in=[State.LABELLED, State.EXCLUDED]).count()
    least = None
    statement = f"{waiting:,} of the {check.size:,} scans in the sample still have to be checked."
    if not waiting:
        least = least_right(check.population, check.size, check.size - right)
        statement = (
            f"At least {1000 * least // check.population / 10:g}% of the {check.population:,} "
            f"automatic labels are right, at {CONFIDENCE:.0%} confidence."
        )
    return {
        "pile": check.pile_id,
        "created": check.created,
        "population": check.population,
        "size": check.size,
        "right": right,
        "waiting": waiting,
        "least_right": None if least is None else least / check.population,
        "statement": statement,
    }


def withdraw(dataset: Dataset) -> int:
    """Take every automatic label back, and with them what was said of them."""
    withdrawn = withdraw_automatic(dataset)
    dataset.piles.filter(spotcheck__isnull=False).delete()
    return withdrawn
