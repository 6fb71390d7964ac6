from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.exports import DEFAULT_FORMAT, FORMATS
from labeler.exports.targets import export_to_folder


class Command(ProductCommand):
    help = "Write a dataset's checked scans as train, validation and test folders."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")
        parser.add_argument("--format", choices=FORMATS, default=DEFAULT_FORMAT)

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        dataset = datasets.named(options["dataset"])
        yield export_to_folder(progress, dataset, options["folder"], options["format"])
