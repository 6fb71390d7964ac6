from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.inputs import Batch
from idcurate.core.progress import Progress
from prado.importing import import_catalog


class Command(ProductCommand):
    help = "Add reference pictures, saved PRADO pages or a catalog archive to the catalog."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, folder or archive")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield import_catalog(progress, Batch.of_paths(options["paths"]))
