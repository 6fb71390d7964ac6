from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.autolabel.strategy import autolabel
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Label what the matcher or a CNN is sure of, and draw a sample for people to check."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield autolabel(progress, datasets.named(options["dataset"]))
