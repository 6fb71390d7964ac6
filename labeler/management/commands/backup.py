from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler.safekeeping.backups import back_up


class Command(ProductCommand):
    help = "Write the database and the stored files to one file. The server may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", type=Path, help="a new tar; it is not encrypted"
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield back_up(progress, options["file"])
