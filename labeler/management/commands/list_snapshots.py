from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets, snapshots


class Command(ProductCommand):
    help = "List a dataset's snapshots, the oldest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        for each in snapshots.taken(datasets.named(options["dataset"])).order_by("pk"):
            created = each.created.isoformat(timespec="seconds")
            yield {"name": each.name, "created": created, "seed": each.seed, **each.counts}
