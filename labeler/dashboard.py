"""The dashboard's figures."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from labeler.models import Dataset, Label, Split, State, Suggestion
from labeler.resolution import uncancelled
from prado.models import Design

HOUR = timedelta(hours=1)
HOURS_SHOWN = 48
# A pace is taken from the latest labels, and a longer gap between two of them is a break.
PACE_LABELS, BREAK = 2000, timedelta(minutes=5)

Row = dict[str, Any]


def progress(dataset: Dataset) -> Row:
    return {
        "labels_by_hour": labels_by_hour(dataset),
        "labels_per_hour": labels_per_hour(dataset),
        "classes": classes(dataset),
        "methods": method_hits(dataset),
    }


def labels_by_hour(dataset: Dataset) -> list[int]:
    """In each of the last hours, oldest first."""
    now, given = timezone.now(), _by_people(dataset)
    starts = [now - HOUR * ago for ago in range(HOURS_SHOWN, 0, -1)]
    return [given.filter(created__gt=start, created__lte=start + HOUR).count() for start in starts]


def labels_per_hour(dataset: Dataset) -> float | None:
    """The team's recent pace, breaks left out."""
    times = list(
        _by_people(dataset).order_by("-pk").values_list("created", flat=True)[:PACE_LABELS]
    )
    gaps = [later - earlier for later, earlier in pairwise(times)]
    working = [gap for gap in gaps if gap < BREAK]
    spent = sum(working, timedelta())
    return len(working) / (spent / HOUR) if spent >= timedelta(seconds=10) else None


def classes(dataset: Dataset) -> list[Row]:
    """Largest first. `scans` counts checked labels alone."""
    checked, automatic = (
        Counter(dict(scans.values_list("design").annotate(Count("pk")).order_by()))
        for state in (State.LABELLED, State.AUTOMATIC)
        for scans in [dataset.scans.filter(state=state, design__isnull=False)]
    )
    codes = dict(Design.objects.values_list("pk", "code"))
    return [
        {"label": codes[design], "scans": checked[design], "automatic": automatic[design]}
        for design, _ in (checked + automatic).most_common()
    ]


def method_hits(dataset: Dataset) -> list[Row]:
    """Against checked labels, on the scans that no method has learned from."""
    judged = Suggestion.objects.filter(
        scan__dataset=dataset,
        scan__state=State.LABELLED,
        scan__label__checked=True,
        scan__promoted_to=None,
    ).exclude(Q(scan__split=Split.TRAIN) | Q(scan__label__kind=Label.Kind.FAMILY))
    right = Q(named=F("scan__design")) | Q(named=None, scan__design=None)
    rows = judged.values("method").annotate(scans=Count("pk"), hits=Count("pk", right))
    return [dict(row) for row in rows.order_by("method")]


def agreement(dataset: Dataset) -> Row:
    """Between the first two people to label each scan in the overlap."""
    given = _by_people(dataset).filter(scan__opinions_wanted__gt=1, is_ruling=False, is_trial=False)
    verdicts: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for scan, user, *verdict in given.order_by("pk").values_list(
        "scan", "user", "kind", "design", "family"
    ):
        verdicts[scan][user] = repr(verdict)
    pairs = [list(each.values())[:2] for each in verdicts.values() if len(each) > 1]
    agreed = sum(first == second for first, second in pairs)
    return {"scans": len(pairs), "agreed": agreed, "kappa": _fleiss_kappa(pairs)}


def people(dataset: Dataset) -> list[Row]:
    given = _by_people(dataset)
    totals = dict(given.values_list("user__username").annotate(Count("pk")).order_by())
    trials = given.filter(is_trial=True, scan__is_gold=True).select_related("user", "scan__label")
    scores: defaultdict[str, dict[int, bool]] = defaultdict(dict)
    for trial in trials.order_by("pk"):
        truth = trial.scan.label
        scores[str(trial.user)][trial.scan_id] = (
            truth is not None and trial.verdict == truth.verdict
        )
    return [
        {
            "person": name,
            "labels": count,
            "gold": len(scores[name]),
            "gold_right": sum(scores[name].values()),
        }
        for name, count in sorted(totals.items())
    ]


def _by_people(dataset: Dataset) -> QuerySet[Label]:
    return uncancelled().filter(scan__dataset=dataset, user__isnull=False)


def _fleiss_kappa(pairs: list[list[str]]) -> float | None:
    if len({verdict for pair in pairs for verdict in pair}) < 2:
        return None
    from sklearn.metrics import cohen_kappa_score  # slow to import

    # The two people vary by scan. Counting each pair both ways round makes this Fleiss's kappa.
    firsts, seconds = zip(*pairs, strict=True)
    return float(cohen_kappa_score(firsts + seconds, seconds + firsts))
