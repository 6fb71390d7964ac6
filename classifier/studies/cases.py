"""A study's sample of checked scans."""

from collections.abc import Iterator
from random import Random

from classifier.methods.learning import Example, over_readable
from classifier.studies.folds import Case
from classifier.vision.matcher import Hints
from idcurate.core import hooks
from idcurate.core.database import by_ids
from idcurate.core.progress import Progress
from labeler import groups, snapshots
from labeler.models import Dataset, Scan


def kin(progress: Progress, dataset: Dataset) -> dict[int, int]:
    for link_duplicates in hooks.before_snapshot:
        link_duplicates(progress, dataset.pk, False)
    return groups.kin(dataset)


def sample(
    progress: Progress, dataset: Dataset, group_of: dict[int, int], most: int, seed: int
) -> tuple[list[Case], list[int]]:
    """The cases, and the ids of the scans that cannot be read."""
    checked = snapshots.checked_scans(dataset).filter(design__retired=False)
    ids = list(checked.order_by("pk").values_list("pk", flat=True))
    if len(ids) > most:
        progress.log(f"Using {most:,} of the {len(ids):,} checked scans of {dataset}, at random.")
        ids = sorted(Random(seed).sample(ids, most))
    cases = list(_cases(ids, group_of))
    opened = over_readable(progress, "Opening scans", _open, [case.example for case in cases])
    readable = {example.scan for example, _ in opened}
    unreadable = [case.example.scan for case in cases if case.example.scan not in readable]
    return [case for case in cases if case.example.scan in readable], unreadable


def _cases(ids: list[int], group_of: dict[int, int]) -> Iterator[Case]:
    loaded = Scan.objects.select_related("source", "document", "label")
    for scan in by_ids(loaded, ids):
        if scan.design_id and scan.label:  # unless someone has just taken the label back
            paper = scan.document
            yield Case(
                Example(scan.pk, scan.stored, scan.corners, scan.design_id, scan.label.side),
                Hints(issuer=paper.issuer, year=paper.year) if paper else Hints(),
                group_of.get(scan.pk, scan.pk),
            )


def _open(example: Example) -> None:
    example.stored.picture().gray(64)
