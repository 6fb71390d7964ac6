"""From a snapshot to what learners take."""

from collections import defaultdict
from collections.abc import Iterator

from classifier import index
from classifier.methods import framing
from classifier.methods.base import Method, Question
from classifier.methods.learning import Example, over_readable
from idcurate.core.geometry import Quad
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.models import Snapshot, SnapshotItem, Split, Suggestion


def examples_of(progress: Progress, snapshot: Snapshot) -> dict[str, list[Example]]:
    """By split, each in the order of the scans' ids, with the corners that suggesting would use."""
    index.update(progress)
    finder = framing.load(snapshot.dataset)

    def find(example: Example) -> Quad | None:
        return finder.answer(Question(example.stored.picture, cache=example.stored.cache))["quad"]

    splits: defaultdict[str, list[Example]] = defaultdict(list)
    unframed, split_of = [], {}
    for example, split, is_framed in progress.track(
        "Reading the snapshot", _read(snapshot, finder)
    ):
        if is_framed:
            splits[split].append(example)
        else:
            unframed.append(example)
            split_of[example.scan] = split
    for example, quad in over_readable(progress, "Finding corners", find, unframed):
        splits[split_of[example.scan]].append(example._replace(quad=quad))
    return {split: sorted(splits[split], key=lambda each: each.scan) for split in Split.values}


def _read(snapshot: Snapshot, finder: Method) -> Iterator[tuple[Example, str, bool]]:
    current = Suggestion.objects.filter(method=finder.name, version=finder.version)
    loaded = SnapshotItem.objects.select_related("scan__source")
    for ids in batched(list(snapshot.items.values_list("pk", flat=True)), 500):
        items = list(loaded.filter(pk__in=ids))
        answers = current.filter(scan__in=[item.scan_id for item in items])
        found = {scan: answer["quad"] for scan, answer in answers.values_list("scan", "answer")}
        for item in items:
            scan = item.scan
            quad = None if scan.marked_unframed else scan.corners or found.get(scan.pk)
            is_framed = bool(quad) or scan.marked_unframed or scan.pk in found
            yield (
                Example(scan.pk, scan.stored, quad, item.design_id, item.side),
                item.split,
                is_framed,
            )
