from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.methods import METHODS
from classifier.suggesting import suggest
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Give suggestions to those of a dataset's scans that lack current ones."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("--method", choices=METHODS, help="default: the best there is")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield suggest(progress, datasets.named(options["dataset"]), options["method"])
