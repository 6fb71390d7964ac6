from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.reading import fields
from classifier.vision import ocr
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import StoppedError
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Read the fields that are drawn on references from a dataset's labelled scans."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        dataset = datasets.named(options["dataset"])
        if not ocr.is_installed():
            raise StoppedError(ocr.NOT_INSTALLED)
        if not dataset.fields.exists():
            raise StoppedError(f"{dataset} has no fields yet. Draw some on its Text tab.")
        yield fields.read_job(progress, dataset.pk)
