"""From a snapshot to what learners take."""

from contextlib import suppress

from classifier import index, suggesting
from classifier.methods import cnn, framing
from classifier.methods.learning import Example
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.models import Snapshot, SnapshotItem, Split, Suggestion
from labeler.suggestions import Answer


def examples_of(progress: Progress, snapshot: Snapshot) -> dict[str, list[Example]]:
    """By split, in the order of the scans' ids. Corners that the snapshot lacks are looked for."""
    index.update(progress)
    finder = framing.load(snapshot.dataset)
    stored = Suggestion.objects.filter(method=finder.name)
    unframed = snapshot.items.filter(
        quad__isnull=True, scan__found_quad__isnull=True, scan__marked_unframed=False
    )
    unanswered = unframed.exclude(scan__in=stored.filter(version=finder.version).values("scan"))
    ids = list(unanswered.order_by("scan").values_list("scan", flat=True))
    asking, quickest = suggesting.Asking(progress), finder
    # It asks the finder only where in doubt, and caches the embedding on the way.
    with suppress(StoppedError, FileNotFoundError):
        quickest = cnn.load(snapshot.dataset) if ids else finder
    for asked in progress.track("Finding corners", asking.ask(quickest, ids), len(ids)):
        suggesting.store(asked, quickest, leading=quickest.name)

    splits: dict[str, list[Example]] = {split: [] for split in Split.values}
    items = progress.track(
        "Reading the snapshot", snapshots.items(snapshot), snapshot.items.count()
    )
    for group in batched((item for item in items if item.scan_id not in asking.failed), 500):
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
