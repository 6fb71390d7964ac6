"""From a snapshot to what learners take."""

from contextlib import suppress

from django.db.models import QuerySet

from classifier import index, suggesting
from classifier.methods import cnn, matcher
from classifier.methods.base import Method
from classifier.methods.learning import Example
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.models import Dataset, Scan, Snapshot, SnapshotItem, Split, Suggestion
from labeler.suggestions import Answer


def find_corners(progress: Progress, dataset: Dataset, scans: QuerySet[Scan]) -> set[int]:
    """For those that have none yet. Returns the ids of those that could not be read."""
    index.update(progress)
    finder: Method = matcher.load(dataset)
    searched = Suggestion.objects.filter(method=finder.name, version=finder.version).values("scan")
    unframed = scans.filter(corners__isnull=True, found_quad__isnull=True, marked_unframed=False)
    ids = list(unframed.exclude(pk__in=searched).order_by("pk").values_list("pk", flat=True))
    # The active CNN asks the matcher only where in doubt, and caches the embedding on the way.
    with suppress(StoppedError, FileNotFoundError):
        finder = cnn.load(dataset) if ids else finder
    asking = suggesting.Asking(progress, dataset)
    for asked in progress.track("Finding corners", asking.ask(finder, ids), len(ids)):
        suggesting.store(asked, finder, leading=finder.name)
    return set(asking.failed)


def examples_of(progress: Progress, snapshot: Snapshot) -> dict[str, list[Example]]:
    """By split, in the order of the scans' ids. Corners that the snapshot lacks are looked for."""
    dataset, lacking = snapshot.dataset, snapshot.items.filter(quad__isnull=True).values("scan")
    unreadable = find_corners(progress, dataset, Scan.objects.filter(pk__in=lacking))
    stored = Suggestion.objects.filter(method=matcher.MatcherMethod.name)
    splits: dict[str, list[Example]] = {split: [] for split in Split.values}
    items = progress.track(
        "Reading the snapshot", snapshots.items(snapshot), snapshot.items.count()
    )
    for group in batched((item for item in items if item.scan_id not in unreadable), 500):
        found = stored.filter(scan__in=[item.scan_id for item in group])
        answers = dict(found.values_list("scan", "answer"))
        for item in group:
            splits[item.split].append(_example(item, answers.get(item.scan_id)))
    return splits


def _example(item: SnapshotItem, found: Answer | None) -> Example:
    """A label without a side gets the one under which its design was suggested."""
    scan, design = item.scan, item.design_id
    assert design
    sides = {guess["design"]: guess["side"] for guess in found["candidates"][:2]} if found else {}
    side = (
        item.side
        or sides.get(design)
        or (scan.suggested_side if scan.suggested_id == design else "")
    )
    return Example(scan.pk, scan.stored, item.quad or scan.quad, design, side)
