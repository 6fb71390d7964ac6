"""The scans that discovery looks at, and its limits."""

from django.db.models import Q, QuerySet

from labeler.models import Dataset, Label, Scan, State

MOST_SCANS, MOST_K = 20_000, 1_000


def unknown(dataset: Dataset) -> QuerySet[Scan]:
    """Those that no method names and nobody has labelled, and those labelled as unlisted."""
    scans = dataset.scans.exclude(state=State.EXCLUDED)
    return scans.filter(Q(label=None, suggested=None) | Q(label__kind=Label.Kind.UNLISTED))
