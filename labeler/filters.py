"""Narrow a dataset's scans."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from idcurate.core.text import same_key
from labeler.models import Dataset, Label, Scan


def filtered(dataset: Dataset, filters: Mapping[str, Any]) -> QuerySet[Scan]:
    scans = dataset.scans.all()
    if label := same_key(filters["label"]):
        is_design = label not in (Label.Kind.UNLISTED, Label.Kind.NO_DOCUMENT)
        scans = scans.filter(Q(label__design__key=label) if is_design else Q(label__kind=label))
    if suggested := same_key(filters["suggested"]):
        scans = scans.filter(suggested__key=suggested)
    if issuer := filters["issuer"].upper():
        scans = scans.filter(
            Q(document__issuer=issuer)
            | Q(label__design__issuer=issuer)
            | Q(label=None, suggested__issuer=issuer)
        )
    if filters["labelled"] is not None:
        scans = scans.filter(label__isnull=not filters["labelled"])
    if filters["metadata"]:
        column, _, value = filters["metadata"].partition("=")
        # As text, or a case number would be compared as a JSON number.
        cell = Cast(KeyTextTransform(column, "metadata"), TextField())
        scans = scans.alias(cell=cell).filter(cell=value)
    return scans
