"""The dashboard's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from idcurate.core.models import User
from idcurate.core.prepared import prepared
from labeler.models import Dataset, Label, Scan, Split, State, Suggestion
from labeler.models.scans import IN_OVERLAP
from labeler.resolution import uncancelled
from prado.models import Design

HOUR = timedelta(hours=1)
HOURS_SHOWN = 48
# A pace is taken from the latest labels, and a longer gap between two of them is a break.
PACE_LABELS, BREAK = 2000, timedelta(minutes=5)

# Hits are counted on so many checked scans, the last to be imported. More would add only time.
MOST_JUDGED = 10_000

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
    start = timezone.now() - HOUR * HOURS_SHOWN
    undone = _undone(dataset).filter(cancels__created__gte=start)
    less = Counter((at - start) // HOUR for at in undone.values_list("cancels__created", flat=True))
    edges = pairwise(start + HOUR * hour for hour in range(HOURS_SHOWN + 1))
    given = [sum(n for [n] in _count_between(*hour, dataset=dataset)) for hour in edges]
    return [labels - less[hour] for hour, labels in enumerate(given)]


@prepared
def _count_between(
    since: datetime, until: datetime, *, dataset: Dataset
) -> QuerySet[Label, tuple[int]]:
    given = _given(dataset).filter(created__gte=since, created__lt=until)
    return given.values("dataset").annotate(labels=Count("*")).values_list("labels")


def labels_per_hour(dataset: Dataset) -> float | None:
    """The team's recent pace, breaks left out."""
    times = list(
        _given(dataset)
        .filter(~Exists(Label.objects.filter(cancels=OuterRef("pk"))))
        .order_by("-created")
        .values_list("created", flat=True)[:PACE_LABELS]
    )
    gaps = [later - earlier for later, earlier in pairwise(times)]
    working = [gap for gap in gaps if gap < BREAK]
    spent = sum(working, timedelta())
    return len(working) / (spent / HOUR) if spent >= timedelta(seconds=10) else None


def classes(dataset: Dataset) -> list[Row]:
    """Largest first. `scans` counts checked labels alone."""
    checked, automatic = class_sizes(dataset, State.LABELLED), class_sizes(dataset, State.AUTOMATIC)
    codes = dict(Design.objects.values_list("pk", "code"))
    return [
        {"label": codes[design], "scans": checked[design], "automatic": automatic[design]}
        for design, _ in (checked + automatic).most_common()
    ]


def class_sizes(dataset: Dataset, state: State) -> Counter[int]:
    return _count_by("design", dataset.scans.filter(state=state, design__isnull=False))


def method_hits(dataset: Dataset) -> list[Row]:
    """Against checked labels, on the scans that no method has learned from."""
    judged = dataset.scans.filter(state=State.LABELLED, promoted_to=None).exclude(split=Split.TRAIN)
    newest = judged.order_by("-pk").values_list("pk", flat=True)
    span = (newest[MOST_JUDGED - 1 :].first() or 0, newest.first() or 0)
    families = Label.objects.filter(design=None, kind=Label.Kind.FAMILY)
    # By id, so that the rest is counted from indexes alone.
    unjudged = Scan.objects.filter(label__in=families).values("pk")
    judged = judged.filter(pk__range=span).exclude(pk__in=unjudged)
    right = Q(suggestions__named=F("design")) | Q(suggestions__named=None, design=None)
    rows = []
    for method in _methods():
        answered = judged.filter(suggestions__method=method, suggestions__scan__pk__range=span)
        counts = answered.aggregate(scans=Count("pk"), hits=Count("pk", right))
        if counts["scans"]:
            rows.append({"method": method, **counts})
    return rows


def _methods() -> Iterator[str]:
    """A step through an index for each, where DISTINCT would read all of it."""
    names, name = Suggestion.objects.order_by("method").values_list("method", flat=True), ""
    while name := names.filter(method__gt=name).first() or "":
        yield name


def agreement(dataset: Dataset) -> Row:
    """Between the first two people to label each scan in the overlap."""
    given = _on(dataset.scans.filter(IN_OVERLAP)).filter(is_ruling=False, is_trial=False)
    verdicts: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for scan, user, *verdict in given.order_by("pk").values_list(
        "scan", "user", "kind", "design", "family"
    ):
        verdicts[scan][user] = repr(verdict)
    pairs = [list(each.values())[:2] for each in verdicts.values() if len(each) > 1]
    agreed = sum(first == second for first, second in pairs)
    return {"scans": len(pairs), "agreed": agreed, "kappa": _fleiss_kappa(pairs)}


def people(dataset: Dataset) -> list[Row]:
    by_id = _count_by("user", _given(dataset)) - _count_by("cancels__user", _undone(dataset))
    totals = {user.username: by_id[user.pk] for user in User.objects.filter(pk__in=by_id)}
    trials = _on(dataset.scans.filter(is_gold=True)).filter(is_trial=True)
    scores: defaultdict[str, dict[int, bool]] = defaultdict(dict)
    for trial in trials.select_related("user", "scan__label").order_by("pk"):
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


def _given(dataset: Dataset) -> QuerySet[Label]:
    """By people. Subtracting the few that were `_undone` is quicker than asking it of each."""
    return Label.objects.filter(dataset=dataset, cancels=None)


def _undone(dataset: Dataset) -> QuerySet[Label]:
    return Label.objects.filter(dataset=dataset, cancels__isnull=False)


def _on(scans: QuerySet[Scan]) -> QuerySet[Label]:
    return uncancelled().filter(scan__in=scans, user__isnull=False)


def _count_by(column: str, rows: QuerySet[Any]) -> Counter[int]:
    return Counter(dict(rows.values_list(column).annotate(n=Count("*")).order_by()))


def _fleiss_kappa(pairs: list[list[str]]) -> float | None:
    if len({verdict for pair in pairs for verdict in pair}) < 2:
        return None
    from sklearn.metrics import cohen_kappa_score  # slow to import

    # The two people vary by scan. Counting each pair both ways round makes this Fleiss's kappa.
    firsts, seconds = zip(*pairs, strict=True)
    return float(cohen_kappa_score(firsts + seconds, seconds + firsts))
