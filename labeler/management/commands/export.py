from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.places import place
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.exports.options import ENCODINGS, PICTURES, Options
from labeler.exports.targets import export_to
from labeler.exports.writing import FORMATS


class Command(ProductCommand):
    help = "Write a dataset's checked scans and their splits, with a manifest and a datasheet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument(
            "folder", metavar="FOLDER", help="a new or empty one, or an s3:// prefix"
        )
        parser.add_argument("--format", choices=FORMATS, default=Options.format)
        parser.add_argument(
            "--snapshot", metavar="NAME", default="", help="default: the dataset as it is now"
        )
        parser.add_argument(
            "--pictures",
            choices=PICTURES,
            default=Options.pictures,
            help="default: whole. With csv or jsonl, none gives the labels alone",
        )
        parser.add_argument("--encoding", choices=ENCODINGS, default=Options.encoding)
        parser.add_argument(
            "--automatic", action="store_true", help="also automatic labels, marked"
        )
        parser.add_argument(
            "--other-labels", action="store_true", help="also noprado, nodocument and such as FRA-A"
        )

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        asked = Options(**{field.name: options[field.name] for field in fields(Options)})
        dataset = datasets.named(options["dataset"])
        yield export_to(progress, dataset, options["snapshot"], asked, place(options["folder"]))
