from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core import files
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from prado.archive import write_archive


class Command(ProductCommand):
    help = "Write the catalog as a ZIP that import_catalog reads, without private references."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a new file: catalog.zip")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        path: Path = options["file"]
        if path.exists():
            raise UsageError(f"{path} exists already. Name a new file.")
        if not path.parent.is_dir():
            raise UsageError(f"There is no folder {path.parent}.")
        with files.whole_or_absent(path) as file:
            counts = write_archive(progress, file)
        yield counts
