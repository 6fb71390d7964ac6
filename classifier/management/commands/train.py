from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.methods import LEARNERS
from classifier.methods.cnn import NAME
from classifier.models.versions import MAX_EPOCHS, MAX_SEED
from classifier.versions.training import refresh_suggestions, train
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Train a method on a dataset's checked labels, and refresh its suggestions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("--method", choices=list(LEARNERS), default=NAME)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--epochs", type=int, help="the most that a network trains for")
        parser.add_argument(
            "--resume", action="store_true", help="take up a killed run even if labels have changed"
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        seed, epochs = options["seed"], options["epochs"]
        if not 0 <= seed <= MAX_SEED:
            raise UsageError(f"--seed goes from 0 to {MAX_SEED}.")
        if epochs is not None and not 1 <= epochs <= MAX_EPOCHS:
            raise UsageError(f"--epochs goes from 1 to {MAX_EPOCHS}.")
        dataset = datasets.named(options["dataset"])
        trained = train(progress, dataset, options["method"], seed, epochs, options["resume"])
        yield trained
        refresh_suggestions(progress, trained)
