import re
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from labeler import datasets, snapshots


class Command(ProductCommand):
    help = "Freeze a dataset's labels and splits under a name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("name", metavar="NAME", nargs="?", default="")
        parser.add_argument("--seed", type=int, default=0, help="shuffles scans that have no split")
        parser.add_argument(
            "--shares", metavar="60/20/20", help="default: those of the latest snapshot"
        )
        parser.add_argument("--automatic", action="store_true", help="with automatic labels")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        snapshot = snapshots.take(
            datasets.named(options["dataset"]),
            options["seed"],
            progress,
            name=options["name"],
            shares=None if options["shares"] is None else _percents(options["shares"]),
            automatic=options["automatic"],
        )
        small = snapshots.too_few(snapshots.class_sizes(snapshot.items))
        yield {"name": snapshot.name, **snapshot.counts, "too_few_classes": small}

    def describe(self, line: Line) -> str:
        return super().describe({**line, "too_few_classes": " ".join(line["too_few_classes"]) or 0})


def _percents(text: str) -> list[int]:
    if not re.fullmatch(r"\d{1,3}([/,: -]\d{1,3})*", text):
        raise UsageError(f"Write the shares as whole percents, such as 80/10/10, not '{text}'.")
    return [int(share) for share in re.findall(r"\d+", text)]
