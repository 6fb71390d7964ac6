from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler.safekeeping import inventory


class Command(ProductCommand):
    help = "Find stored files that are missing, changed or orphaned, and check the database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tidy", action="store_true", help="first delete datasets' orphans")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        if options["tidy"]:
            inventory.tidy(progress)
        yield inventory.verify(progress)
