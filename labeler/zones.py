"""Use what machine-readable zones say: whose document a scan is, and what it cannot be."""

import hashlib
import hmac
import re
from collections.abc import Iterator
from itertools import product
from string import ascii_uppercase

from django.conf import settings
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from idcurate.core import database, jobs
from idcurate.core.models import User
from idcurate.core.progress import Progress
from labeler.models import Dataset, Zone

# A zone tells passports, cards and visas apart. PRADO's other categories come in any of the three.
TOLD_APART = "ABC"
# These pairs keep a check digit, so one misreading must not make two documents.
FOLDED = str.maketrans("GSL", "681", " -")


def digest_of(number: str, birth_date: str) -> str:
    """Keyed, or anyone with the database could try all numbers. It uses checked fields alone."""
    said = f"zone {number.upper().translate(FOLDED)} {birth_date}"
    return hmac.digest(settings.SECRET_KEY.encode(), said.encode(), hashlib.sha256).hex()[:32]


def with_number(number: str, zones: QuerySet[Zone]) -> list[int]:
    """The ids of their scans. Every date of birth is tried."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 -]{3,30}", number):
        return []
    wanted = {digest_of(number, date) for date in _dates()}
    listed = zones.exclude(digest="").values_list("scan", "digest")
    return [scan for scan, digest in listed.iterator(5000) if digest in wanted]


def with_words(words: str, zones: QuerySet[Zone]) -> QuerySet[Zone]:
    """Among the names that a dataset keeps."""
    names = zones.alias(
        surname=Cast("text__surname", TextField()), given=Cast("text__given_names", TextField())
    )
    each = (Q(surname__icontains=word) | Q(given__icontains=word) for word in words.split()[:8])
    return names.filter(*each, text__isnull=False)


def categories_allowed(category: str) -> str:
    return "".join(c for c in ascii_uppercase if c == category or c not in TOLD_APART)


def contradicts(issuer: str, category: str, design_issuer: str, design_category: str) -> bool:
    """A design's issuer counts only where it is written as a zone writes it."""
    is_state = len(design_issuer) == 3 and design_issuer != "EUE"
    return (is_state and issuer != design_issuer) or design_category not in categories_allowed(
        category
    )


def follow_choice(dataset: Dataset, user: User) -> None:
    """After `keeps_zone_text` has changed: read names and numbers again, or wipe them."""
    valid = Zone.objects.filter(scan__dataset=dataset).exclude(category="")
    if dataset.keeps_zone_text:
        valid.update(basis="")
        jobs.start("read_mrz", f"Read zones: {dataset}", user, dataset_id=dataset.pk)
    else:
        valid.update(text=None)
        jobs.start("compact", "Compact the database", user)


def compact_job(progress: Progress) -> dict[str, int]:
    database.upkeep().scrub(progress)
    return {}


def _dates() -> Iterator[str]:
    """As a zone's fields have them: an unknown day or month is 00, or is left out."""
    months, days = ([f"{number:02}" for number in range(most + 1)] for most in (12, 31))
    yield ""
    for year, month, day in product(range(100), ["", *months], ["", *days]):
        yield f"{year:02}{month}{day}"
