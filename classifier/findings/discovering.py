"""Propose new designs from the scans that fit none in the catalog."""

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from classifier.embedded import embedded
from classifier.findings import linking
from classifier.findings.kinds.flawed import UNREADABLE
from classifier.findings.unknown import MOST_K, MOST_SCANS, unknown
from classifier.models.findings import Discovery, Profile
from classifier.suggesting import suggest
from classifier.vision.curation import grouping
from classifier.vision.curation.composite import Composite, compose
from classifier.vision.curation.fingerprints import DOCUMENT_WIDTH, PHOTO_WIDTH, Vectors, unit
from classifier.vision.matcher import blanks
from idcurate.core import files, locks
from idcurate.core.database import analyze_grown_tables
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import encode_jpeg
from idcurate.core.progress import Progress
from labeler import groups
from labeler.models import Dataset, Scan
from prado.catalog import references_for


def discover_job(progress: Progress, dataset_id: int, k: int | None) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=dataset_id)
    return {"groups": len(discover(progress, dataset, k))}


def discover(progress: Progress, dataset: Dataset, k: int | None = None) -> list[Discovery]:
    """The largest first. They replace the groups that nobody has named. With `k`, by k-means."""
    if k is not None and not 1 <= k <= MOST_K:
        raise UsageError(f"k must be from 1 to {MOST_K:,}.")
    with locks.exclusively(f"discover-{dataset.pk}"):
        if references_for(dataset.pk).exists():  # else all are unknown, without asking
            suggest(progress, dataset)
        analyze_grown_tables()
        linking.link(progress, dataset, unknown(dataset))
        scans, samples = _samples(progress, dataset)
        found = _by_k_means(progress, scans, samples, k) if k else grouping.group(samples, progress)
        found.sort(key=len, reverse=True)
        pictures = parallel_map(lambda rows: compose([samples[row] for row in rows]), found)
        composites = list(progress.track("Making references", pictures, len(found)))
        for old in dataset.discoveries.filter(design=None).select_related("best__source"):
            default_storage.delete(old.file)
            old.delete()
        progress.log(f"{sum(map(len, found)):,} of {len(scans):,} unknown scans are in groups.")
        return [
            _store(dataset, [scans[row] for row in rows], composite)
            for rows, composite in zip(found, composites, strict=True)
        ]


def unreadable(dataset: Dataset) -> QuerySet[Profile]:
    return Profile.objects.filter(UNREADABLE.limit, scan__in=unknown(dataset))


def _samples(progress: Progress, dataset: Dataset) -> tuple[list[Scan], list[grouping.Sample]]:
    readable = unknown(dataset).filter(profile__length__isnull=False)
    if (count := readable.count()) > MOST_SCANS:
        progress.log(
            f"Only {MOST_SCANS:,} of {count:,} unknown scans, drawn at random, are grouped."
            " Naming a group checks all of them against it."
        )
    drawn = readable.select_related("source", "profile").order_by("lot")[:MOST_SCANS]
    scans, kin = sorted(drawn, key=lambda scan: scan.pk), groups.kin(dataset)
    return scans, [
        grouping.Sample(
            scan.stored.picture,
            (scan.width, scan.height),
            scan.profile.quad,
            np.frombuffer(scan.profile.prints, np.int8, offset=PHOTO_WIDTH),
            kin.get(scan.pk, scan.pk),
            _merit(scan.profile),
        )
        for scan in scans
    ]


def _merit(profile: Profile) -> float:
    shares = [
        ((profile.sharpness or 1) - 1) / 0.7,
        (profile.length or 0) / grouping.SEED_SIDE,
        (profile.brightness or 0) / 0.7,
        1 - 15 * (profile.glare or 0),
        1 - 10 * (profile.outside or 0),
    ]
    return float(np.clip(shares, 0.05, 1).prod())


def _by_k_means(
    progress: Progress, scans: list[Scan], samples: list[grouping.Sample], k: int
) -> list[list[int]]:
    """The thesis's algorithm 3. Nothing confirms these groups."""
    from sklearn.cluster import KMeans  # slow to import

    if k > len(scans):
        raise UsageError(f"{len(scans):,} unknown scans cannot make {k:,} groups.")
    vectors: dict[int, Vectors]
    try:
        vectors = dict(embedded(progress, [scan.pk for scan in scans]))
    except StoppedError as error:
        progress.log(f"The scans are grouped by their print alone, without the network. {error}")
        # This half is the same whichever way up the document lies.
        vectors = {row: one.print[: DOCUMENT_WIDTH // 2] for row, one in enumerate(samples)}
    progress.update("Grouping scans", 0, None)
    clusters = KMeans(k, n_init=3, random_state=0).fit_predict(unit(np.array([*vectors.values()])))
    rows = np.array([*vectors])
    return [rows[clusters == cluster].tolist() for cluster in np.unique(clusters)]


def _store(dataset: Dataset, scans: list[Scan], composite: Composite) -> Discovery:
    discovery = Discovery(dataset=dataset, best=scans[composite.best], holders=composite.holders)
    with transaction.atomic():
        discovery.save()
        discovery.scans.add(*scans)
        comment = blanks.as_comment(composite.blanked)
        files.write(discovery.file, encode_jpeg(composite.pixels, quality=95, comment=comment))
    return discovery
