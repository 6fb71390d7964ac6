"""Fit the matcher's probabilities to a dataset's checked labels."""

from classifier.models import MatcherFit
from classifier.vision.matcher import FIT_VERSION, refit
from labeler.models import Dataset, Label, Suggestion

FEWEST_LABELS = 50
MOST_LABELS = 20_000


def recalibrate(dataset: Dataset) -> int:
    """How many labels it fitted, or 0: a new fit redoes all suggestions, so they must double."""
    # A promoted scan matches itself, which says nothing about other scans.
    checked = Suggestion.objects.filter(
        method="matcher", scan__dataset=dataset, scan__label__checked=True, scan__promoted_to=None
    )
    checked = checked.exclude(scan__label__kind=Label.Kind.FAMILY)
    labels = checked.count()
    last = MatcherFit.objects.filter(dataset=dataset, features_version=FIT_VERSION).first()
    if labels < (2 * last.labels if last else FEWEST_LABELS):
        return 0
    cases = [
        ([(guess["design"], guess["score"]) for guess in answer["candidates"]], design)
        for answer, design in checked.order_by("-scan__label").values_list(
            "answer", "scan__label__design"
        )[:MOST_LABELS]
    ]
    fit = {"features_version": FIT_VERSION, "calibration": refit(cases).to_json()}
    MatcherFit.objects.update_or_create(dataset=dataset, defaults={**fit, "labels": labels})
    return len(cases)
