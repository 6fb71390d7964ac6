from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.reading import zones
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.inputs import Batch
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = (
        "Read the machine-readable zone of each picture, storing nothing; or of a dataset's scans."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="*", metavar="PATH", help="a file, folder or archive")
        parser.add_argument("--dataset", metavar="NAME", help="instead of paths")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        if bool(options["paths"]) == bool(options["dataset"]):
            raise UsageError("Give either pictures or --dataset.")
        if options["dataset"]:
            yield zones.read_dataset(progress, datasets.named(options["dataset"]))
        else:
            yield from zones.read_batch(progress, Batch.of_paths(options["paths"]))

    def describe(self, line: Line) -> str:
        if "file" not in line:
            return super().describe(line)
        name = line["file"] + (f", page {line['page']}" if line.get("page", 1) > 1 else "")
        if not line["lines"]:
            return f"{name}: {line.get('error', 'no whole zone')}"
        verdict = "valid" if line["valid"] else "its check digits fail"
        return "\n  ".join([f"{name}: {line['format']}, {verdict}", *line["lines"]])
