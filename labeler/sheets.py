"""Sheets that hold several documents, such as a photocopy of both sides of a card."""

import numpy as np
from django.db import transaction

from idcurate.core.errors import UsageError
from idcurate.core.geometry import Quad
from idcurate.core.pictures import Box
from labeler.automatic import withdraw_automatic
from labeler.models import Document, Placement, Scan, Suggestion, Text, Zone
from labeler.suggestions import UNANSWERED

MARGIN = 0.06


@transaction.atomic
def divide(scan: Scan, quads: list[Quad]) -> bool:
    """Make a scan of each document. A scan that anyone has touched, or a part, stays whole."""
    first, *others = (_around(quad, scan.width, scan.height) for quad in quads)
    undecided = Scan.objects.filter(pk=scan.pk, box__isnull=True, version=0)
    if not undecided.update(**_placed(first), **UNANSWERED, version=1):
        return False
    for made_from_all_of_it in (Suggestion, Zone, Placement, Text):
        made_from_all_of_it.objects.filter(scan=scan).delete()
    withdraw_automatic(scan.dataset, [scan.pk])
    Scan.objects.bulk_create(
        Scan(
            dataset_id=scan.dataset_id,
            source_id=scan.source_id,
            page=scan.page,
            document_id=scan.document_id,
            metadata=scan.metadata,
            split=scan.split,
            **_placed(box),
        )
        for box in others
    )
    return True


@transaction.atomic
def pair(scan: Scan, other: Scan) -> None:
    """Say that two scans show the same holder's document, which keeps them in one split."""
    if scan.dataset_id != other.dataset_id:
        raise UsageError("The two scans are in different datasets.")
    # An erasure may ask for a document by its key, so none may be lost.
    known = sorted(filter(None, (scan.document, other.document)), key=lambda each: not each.key)
    if len({each.key for each in known} - {""}) > 1:
        raise UsageError("A labels file gave these two documents different ids.")
    document, *absorbed = known or [Document.objects.create(dataset=scan.dataset)]
    for each in absorbed:
        document.issuer, document.year = document.issuer or each.issuer, document.year or each.year
        document.save()
        each.scans.update(document=document)
    Scan.objects.filter(pk__in=[scan.pk, other.pk]).update(document=document)
    scan.document = other.document = document


def unpair(scan: Scan) -> None:
    if old := scan.document:
        own = Document.objects.create(dataset=scan.dataset, issuer=old.issuer, year=old.year)
        Scan.objects.filter(pk=scan.pk).update(document=own)


def _around(quad: Quad, width: int, height: int) -> Box:
    low, high = np.min(quad, axis=0), np.max(quad, axis=0)
    margin = MARGIN * float(np.max(high - low))
    left, top = np.clip(low - margin, 0, [width - 1, height - 1]).astype(int).tolist()
    right, bottom = (
        np.clip(high + margin, [left + 1, top + 1], [width, height]).astype(int).tolist()
    )
    return left, top, right, bottom


def _placed(box: Box) -> dict[str, object]:
    return {"box": list(box), "width": box[2] - box[0], "height": box[3] - box[1]}
