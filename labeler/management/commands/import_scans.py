from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import BadFileError, UsageError
from idcurate.core.inputs import Batch, read_file
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.imported_labels import read_labels
from labeler.intake import import_scans
from labeler.models import Dataset


class Command(ProductCommand):
    help = "Add pictures to a dataset, which is created if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument(
            "paths", nargs="+", metavar="PATH", help="a file, folder, archive or s3:// prefix"
        )
        labels = parser.add_mutually_exclusive_group()
        labels.add_argument(
            "--labels",
            metavar="FILE",
            help="a table with file and label columns, or Label Studio's JSON",
        )
        labels.add_argument(
            "--labels-from-folders", action="store_true", help="each file's folder is its label"
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        labels = read_file(options["labels"]) if options["labels"] else None
        if labels:
            try:  # before the pictures, which may take an hour
                read_labels(labels)
            except BadFileError as error:
                raise UsageError(f"{labels.name}: {error}") from error
        name, batch = options["dataset"], Batch.of_paths(options["paths"])
        dataset = Dataset.objects.filter(name=name).first() or datasets.create(name)
        if dataset.archived:
            raise UsageError(f"{dataset} is archived.")
        yield import_scans(
            progress,
            dataset,
            batch,
            labels=labels,
            labels_from_folders=options["labels_from_folders"],
        )
