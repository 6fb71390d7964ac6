"""From a snapshot to what learners take."""

from collections.abc import Iterator

from classifier import index, suggesting
from classifier.methods import framing
from classifier.methods.learning import Example
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.models import Snapshot, SnapshotItem, Split, Suggestion
from labeler.suggestions import Answer


def examples_of(progress: Progress, snapshot: Snapshot) -> dict[str, list[Example]]:
    """By split, in the order of the scans' ids. Corners and sides that no person gave are found."""
    index.update(progress)
    finder = framing.load(snapshot.dataset)
    current = Suggestion.objects.filter(method=finder.name, version=finder.version)
    unanswered = snapshot.items.exclude(scan__in=current.values("scan"))
    ids = list(unanswered.order_by("scan").values_list("scan", flat=True))
    asking = suggesting.Asking(progress)
    for asked in progress.track("Finding corners", asking.ask(finder, ids), len(ids)):
        suggesting.store(asked, finder, leading=finder.name)

    def items() -> Iterator[tuple[SnapshotItem, Answer | None]]:
        loaded = SnapshotItem.objects.select_related("scan__source").order_by("scan")
        for group in batched(
            list(snapshot.items.order_by("scan").values_list("pk", flat=True)), 500
        ):
            rows = list(loaded.filter(pk__in=group))
            found = current.filter(scan__in=[item.scan_id for item in rows])
            answers = dict(found.values_list("scan", "answer"))
            yield from ((item, answers.get(item.scan_id)) for item in rows)

    splits: dict[str, list[Example]] = {split: [] for split in Split.values}
    for item, answer in progress.track("Reading the snapshot", items(), snapshot.items.count()):
        if item.scan_id not in asking.failed:
            splits[item.split].append(_example(item, answer))
    return splits


def _example(item: SnapshotItem, found: Answer | None) -> Example:
    scan, guesses = item.scan, found["candidates"][:2] if found else []
    quad = None if scan.marked_unframed else scan.corners or (found["quad"] if found else None)
    sides = (guess["side"] for guess in guesses if guess["design"] == item.design_id)
    return Example(scan.pk, scan.stored, quad, item.design_id, item.side or next(sides, ""))
