from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier import methods
from classifier.methods.cnn import NAME
from classifier.models.versions import MAX_EPOCHS
from classifier.suggesting import Asking, store
from classifier.versions.training import changes_suggestions, train
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.models import Dataset, State


class Command(ProductCommand):
    help = "Train a method on a dataset's checked labels, and suggest with it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("--method", choices=list(methods.LEARNERS), default=NAME)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--epochs", type=int, help="the most that a network trains for")
        parser.add_argument(
            "--resume", action="store_true", help="take up a killed run even if labels have changed"
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        seed, epochs = options["seed"], options["epochs"]
        if epochs is not None and not 1 <= epochs <= MAX_EPOCHS:
            raise UsageError(f"--epochs goes from 1 to {MAX_EPOCHS}.")
        dataset = datasets.named(options["dataset"])
        trained = train(progress, dataset, options["method"], seed, epochs, options["resume"])
        yield trained
        if changes_suggestions(trained):
            _suggest_for_waiting_scans(progress, dataset)
            datasets.start_job("suggest", dataset)


def _suggest_for_waiting_scans(progress: Progress, dataset: Dataset) -> None:
    """The labelled ones can wait for a worker, and would often take longer than training."""
    method = methods.load(None, dataset)
    ids = list(dataset.scans.filter(state=State.OPEN).values_list("pk", flat=True))
    answered = Asking(progress, dataset).ask(method, ids)
    for asked in progress.track("Suggesting", answered, len(ids)):
        store(asked, method, leading=method.name)
