from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.methods.cnn import NAME
from classifier.versions.training import train
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Fit a CNN to the catalog and a dataset's checked labels, and refresh its suggestions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("--method", choices=[NAME], default=NAME)
        parser.add_argument("--seed", type=int, default=0)

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        yield train(progress, datasets.named(options["dataset"]), abs(options["seed"]))
