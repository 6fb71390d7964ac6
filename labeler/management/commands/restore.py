from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.places import place
from idcurate.core.progress import Progress
from labeler.safekeeping.restoring import restore


class Command(ProductCommand):
    help = "Fill an empty data folder from a backup, and repeat the erasures made since."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument(
            "--ledger",
            metavar="FILE",
            action="append",
            default=[],
            help="a copy of erasures.jsonl, if it is no longer where it was",
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield restore(progress, options["file"], list(map(place, options["ledger"])))
