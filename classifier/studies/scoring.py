"""From a method's answers to its row of figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classifier.studies.folds import Case
from classifier.vision import metrics
from labeler.suggestions import Answer
from prado.models import Design

# Probabilities are rounded, so a method's own score orders the equal ones.
TIE_BREAK = 1e-6


def likeliest(answer: Answer) -> int:
    return answer["candidates"][0]["design"] if answer["candidates"] else metrics.UNKNOWN


def named(answer: Answer) -> int:
    return likeliest(answer) if answer["known"] else metrics.UNKNOWN


def accuracy(cases: Sequence[Case], answers: Sequence[Answer]) -> dict[str, Any]:
    """`accuracy` counts "unknown" as wrong. `top1` is the papers' measure, which has no such."""
    truth = [case.example.design for case in cases]
    return {
        **_figure("accuracy", metrics.weighted_accuracy(truth, [*map(named, answers)]), cases),
        **_figure("top1", metrics.weighted_accuracy(truth, [*map(likeliest, answers)]), cases),
    }


def measures(cases: Sequence[Case], answers: Sequence[Answer]) -> dict[str, Any]:
    truth, predicted = [case.example.design for case in cases], [*map(named, answers)]
    scores = [
        {
            guess["design"]: guess["probability"] + TIE_BREAK * (guess["score"] or 0)
            for guess in answer["candidates"]
        }
        for answer in answers
    ]
    codes = dict(Design.objects.values_list("pk", "code"))
    pairs = metrics.confusion(truth, predicted).most_common()
    return {
        **accuracy(cases, answers),
        **_figure("class_accuracy", metrics.weighted_class_accuracy(truth, predicted), cases),
        **_figure("map", metrics.weighted_map(truth, scores), cases),
        "confusion": [[codes[right], codes.get(said), count] for (right, said), count in pairs],
    }


def _figure(name: str, measure: metrics.Weighted, cases: Sequence[Case]) -> dict[str, Any]:
    interval = metrics.grouped_interval(measure, [case.group for case in cases])
    return {
        name: round(measure(np.ones(len(cases))), 6),
        f"{name}_interval": [round(end, 6) for end in interval],
    }
