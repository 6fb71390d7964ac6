"""Measure each scan once: its fingerprints, and the quality of its picture."""

import math
from collections.abc import Iterator
from itertools import chain

from django.db.models import QuerySet

from classifier import index
from classifier.findings.staleness import BASIS, UNMEASURED
from classifier.methods import matcher
from classifier.methods.base import Method, Question
from classifier.models.findings import Profile
from classifier.vision.corners.finding import find_corners
from classifier.vision.curation.fingerprints import document_print, photo_print
from classifier.vision.curation.flaws import measure
from classifier.vision.curation.shots import Shot
from idcurate.core.database import expendable
from idcurate.core.errors import BadFileError
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from prado.catalog import references_for

SMALLEST_FRAMED = 200  # pixels; in a smaller picture there are no corners to find


def update(progress: Progress, dataset: Dataset, scans: QuerySet[Scan]) -> None:
    """Measure those of these scans that are new, or whose corners have changed."""
    stale = scans.filter(UNMEASURED)
    ids = list(stale.order_by("pk").values_list("pk", flat=True))
    if not ids:
        return
    framer = _framer(progress, dataset, stale)
    measured = parallel_map(lambda some: [_profile(*each, framer) for each in some], _loaded(ids))
    profiles = progress.track("Measuring scans", chain.from_iterable(measured), len(ids))
    columns = [field.name for field in Profile._meta.fields if not field.primary_key]
    for group in batched(profiles, 200):
        with expendable():
            left = Scan.objects.filter(pk__in=[each.scan_id for each in group]).in_bulk()
            Profile.objects.bulk_create(
                (each for each in group if each.scan_id in left),
                update_conflicts=True,
                unique_fields=["scan"],
                update_fields=columns,
            )


def _framer(progress: Progress, dataset: Dataset, scans: QuerySet[Scan]) -> Method | None:
    """Scans that were imported with their labels may be exported before any method saw them."""
    unseen = scans.filter(suggested_by="", corners__isnull=True, width__gte=SMALLEST_FRAMED)
    if not (unseen.exists() and references_for(dataset.pk).exists()):
        return None
    index.update(progress)
    return matcher.load(dataset)


def _loaded(ids: list[int]) -> Iterator[list[tuple[Scan, str]]]:
    for group in batched(ids, 200):
        scans = Scan.objects.filter(pk__in=group).select_related("source").annotate(basis=BASIS)
        bases: list[tuple[Scan, str]] = [(scan, scan.basis) for scan in scans]
        yield from batched(bases, math.ceil(len(group) / 20))


def _profile(scan: Scan, basis: str, framer: Method | None) -> Profile:
    stored, quad = scan.stored, scan.quad
    try:
        picture = stored.picture()
        if not (quad or scan.marked_unframed) and scan.width >= SMALLEST_FRAMED:
            if framer and not scan.suggested_by:
                quad = framer.answer(Question(lambda: picture, cache=stored.cache))["quad"]
            quad = quad or next(iter(find_corners(picture)), None)
        shot = Shot(picture, quad)
    except (BadFileError, FileNotFoundError):
        return Profile(scan_id=scan.pk, basis=basis)
    prints = photo_print(shot).tobytes() + document_print(shot).tobytes()
    return Profile(
        scan_id=scan.pk, basis=basis, quad=quad, prints=prints, **measure(shot)._asdict()
    )
