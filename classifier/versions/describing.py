"""A version's classes and confusions, in the catalog's present names."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, Min, QuerySet

from classifier.models.versions import Mistake, ModelVersion
from idcurate.core.parallel import batched
from prado.catalog import shown_references
from prado.models import Design

MOST_PAIRS = 10


def designs_of(model: ModelVersion) -> dict[int, Design]:
    """What each design that it learned or was tested on stands for now."""
    ids = {design for design, *_ in [*model.classes, *_per_class(model)]}
    loaded = Design.objects.select_related("merged_into")
    found = (design for group in batched(ids, 500) for design in loaded.filter(pk__in=group))
    return {design.pk: design.resolved() for design in found}


def classes(model: ModelVersion) -> list[dict[str, Any]]:
    """A row per design, the least accurate first. One without `sides` was only tested."""
    designs, scans, right = designs_of(model), Counter[Design](), Counter[Design]()
    sides: defaultdict[Design, set[str]] = defaultdict(set)
    for design, side in model.classes:
        sides[designs[design]].add(side)
    for design, tested, hits in _per_class(model):
        scans[designs[design]] += tested
        right[designs[design]] += hits

    def accuracy(design: Design) -> float | None:
        return right[design] / scans[design] if scans[design] else None

    return [
        {
            "label": design.code,
            "title": design.title,
            "sides": sorted(sides[design]),
            "tested_on": scans[design],
            "accuracy": accuracy(design),
        }
        for design in sorted(
            set(designs.values()), key=lambda each: (not scans[each], accuracy(each), each.code)
        )
    ]


def mistakes(model: ModelVersion) -> QuerySet[Mistake]:
    """Without scans that have since been moved to another dataset."""
    return model.mistakes.filter(scan__dataset=model.dataset_id)


def confused_pairs(model: ModelVersion) -> list[dict[str, Any]]:
    """Over the validation and test scans, each with a `scan` that shows it."""
    pairs = mistakes(model).exclude(answered=None).values("design", "answered")
    counted = pairs.annotate(scans=Count("pk"), example=Min("scan")).order_by("-scans", "example")

    def shown(pk: int) -> dict[str, Any]:
        design = Design.objects.get(pk=pk).resolved()
        references = shown_references(model.dataset_id).filter(design=design)
        return {"label": design.code, "references": references.order_by("side", "pk")[:2]}

    return [
        {
            "labelled": shown(pair["design"]),
            "answered": shown(pair["answered"]),
            "scans": pair["scans"],
            "scan": pair["example"],
        }
        for pair in counted[:MOST_PAIRS]
    ]


def _per_class(model: ModelVersion) -> list[list[int]]:
    return model.report["per_class"] if model.report else []
