"""Lay each design's fields over its scans, and read them."""

from collections import defaultdict
from contextlib import suppress

import cv2
import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from classifier.methods import matcher
from classifier.methods.base import Question, version_of
from classifier.vision import ocr
from classifier.vision.matcher.personal import personal_boxes
from classifier.vision.quads import UNIT_SQUARE, mapped
from idcurate.core.database import by_ids
from idcurate.core.errors import BadFileError
from idcurate.core.geometry import Quad, Remembered, cut_out, flat_view
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler.models import Dataset, Field, Placement, Scan, Text
from prado.models import Reference

# Change this with the way in which fields are placed, or portraits and zones found.
VERSION = 1
SEARCHED_SIDE = 480
Boxes = list[list[float]]


def place_job(progress: Progress, dataset_id: int) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=dataset_id)
    by_design = defaultdict(list)
    for field in dataset.fields.select_related("reference"):
        by_design[field.reference.design_id].append(field)
    with transaction.atomic():
        _forget(Placement.objects.filter(scan__dataset=dataset).exclude(scan__design__in=by_design))
    for design, fields in by_design.items():
        _place_design(progress, dataset.scans.filter(design=design), fields)
    placements = Placement.objects.filter(scan__dataset=dataset)
    unplaced = placements.filter(reference=None).count()
    return {"placed": placements.count() - unplaced, "unplaced": unplaced}


def read_job(progress: Progress, dataset_id: int) -> dict[str, int]:
    counts = place_job(progress, dataset_id)
    if not ocr.is_installed():
        progress.log(f"Redacted exports work, and no text was read. {ocr.NOT_INSTALLED}")
        return {**counts, "read": 0}
    by_reference: defaultdict[int | None, list[Field]] = defaultdict(list)
    for field in Field.objects.filter(dataset=dataset_id, is_text=True):
        by_reference[field.reference_id].append(field)
    placed = Placement.objects.filter(scan__dataset=dataset_id, reference__in=by_reference)
    ids = list(placed.filter(is_read=False).values_list("pk", flat=True))
    waiting = by_ids(placed.select_related("scan__source"), ids)
    texts = parallel_map(
        lambda each: (each, _texts(each, by_reference[each.reference_id])), waiting
    )
    for placement, found in progress.track("Reading fields", texts, len(ids)):
        with transaction.atomic():
            if Placement.objects.filter(pk=placement.pk, basis=placement.basis).update(
                is_read=True
            ):
                Text.objects.bulk_create(found, ignore_conflicts=True)  # checked ones stay
    return {**counts, "read": len(ids)}


def personal_on(reference: Reference) -> Boxes:
    return personal_boxes(reference.picture().gray(SEARCHED_SIDE))


def _place_design(progress: Progress, scans: QuerySet[Scan], fields: list[Field]) -> None:
    """By the matcher alone: an outline does not know which way is up, and a wrong turn leaks."""
    drawn = [(each.reference_id, each.name, each.box, each.is_text) for each in fields]
    basis = version_of(VERSION, fields[0].reference.design_id, drawn)
    ids = list(scans.exclude(placement__basis=basis).values_list("pk", flat=True))
    if not ids:
        return
    references = Reference.objects.filter(pk__in={each.reference_id for each in fields})
    method, usual = matcher.among(references), {each.pk: personal_on(each) for each in references}

    def place(scan: Scan) -> tuple[Scan, Placement]:
        placement = Placement(scan_id=scan.pk, basis=basis)
        with suppress(BadFileError, FileNotFoundError):
            picture = scan.stored.picture()
            answer = method.answer(Question(lambda: picture))
            if answer["known"] and (quad := answer["quad"]):
                placement.reference_id, placement.quad = answer["candidates"][0]["reference"], quad
                flat = cv2.cvtColor(flat_view(picture, quad, SEARCHED_SIDE), cv2.COLOR_RGB2GRAY)
                seen = personal_boxes(np.asarray(flat, np.uint8))
                placement.personal = usual[placement.reference_id or 0] + seen
        return scan, placement

    loaded = by_ids(Scan.objects.select_related("source"), ids)
    placed = progress.track("Placing fields", parallel_map(place, loaded), len(ids))
    for some in batched(placed, 50):
        with transaction.atomic():
            now = scans.filter(pk__in=[scan.pk for scan, _ in some])
            same = set(now.values_list("pk", "width", "height"))
            _forget(Placement.objects.filter(scan__in=[pk for pk, *_ in same]))
            Placement.objects.bulk_create(
                each for s, each in some if (s.pk, s.width, s.height) in same
            )


def _forget(placements: QuerySet[Placement]) -> None:
    Text.objects.filter(scan__in=placements.values("scan"), checked=False).delete()
    placements.delete()


def _texts(placement: Placement, fields: list[Field]) -> list[Text]:
    texts = []
    with suppress(BadFileError, FileNotFoundError):
        picture = Remembered(placement.scan.stored.picture())
        for field in fields:
            quad = _quad_of(field.box, placement.quad or [])
            text, confidence = ocr.read_line(cut_out(picture, quad))
            texts.append(
                Text(
                    scan_id=placement.pk,
                    field=field.name,
                    quad=quad,
                    text=text,
                    confidence=confidence,
                )
            )
    return texts


def _quad_of(box: list[float], document: Quad) -> Quad:
    left, top, right, bottom = box
    corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
    return list(mapped(corners, UNIT_SQUARE, document).astype(float).round(1).tolist())
