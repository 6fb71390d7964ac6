from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from classifier.methods.cnn import NAME
from classifier.versions import downloads
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Write a trained network as a ZIP: .keras, ONNX, the class list and a model card."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--method", default=NAME)
        parser.add_argument("--number", type=int, help="the version, if not the active one")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        dataset = datasets.named(options["dataset"])
        method, file = options["method"], options["file"]
        wanted = {"active": True} if options["number"] is None else {"version": options["number"]}
        model = dataset.model_versions.filter(method=method, **wanted).first()
        if model is None:
            raise StoppedError(f"{dataset} has no such version of {method}.")
        if file.exists():
            raise UsageError(f"{file} exists already.")
        model.require_no_erased()
        downloads.prepare(progress, model)
        with file.open("xb") as target:
            downloads.write_zip(model, target, progress, path=str(file.absolute()))
        yield {"version": model.version, "classes": len(model.classes)}
