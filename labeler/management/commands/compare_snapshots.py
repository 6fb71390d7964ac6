from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets, snapshot_changes, snapshots


class Command(ProductCommand):
    help = "Count the scans that were added, removed, relabelled or moved between two snapshots."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("old", metavar="OLD")
        parser.add_argument("new", metavar="NEW")
        parser.add_argument("--list", action="store_true", help="a line for each change instead")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        dataset = datasets.named(options["dataset"])
        old, new = (snapshots.named(dataset, options[which]) for which in ("old", "new"))
        if not options["list"]:
            yield snapshot_changes.counts(old, new)
            return
        for kind in snapshot_changes.KINDS:
            for change in snapshot_changes.changes(old, new, kind).order_by("scan").iterator():
                yield {"kind": kind, **change}

    def describe(self, line: Line) -> str:
        if "kind" not in line:
            return super().describe(line)
        was, now = (
            " ".join(filter(None, (line[f"{when}_{part}"] for part in ("label", "side", "split"))))
            for when in ("was", "now")
        )
        return (
            f"{line['kind']}: {line['file'] or 'erased'}: {' -> '.join(filter(None, (was, now)))}"
        )
