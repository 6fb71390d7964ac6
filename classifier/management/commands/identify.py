from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.identifying import MAX_TOP, identify_batch
from classifier.methods import METHODS
from classifier.vision.matcher import Hints
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.inputs import Batch
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.suggestions import TOP


class Command(ProductCommand):
    help = "Name the design of each picture. Nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, folder or archive")
        parser.add_argument("--dataset", metavar="NAME", help="use its references and models too")
        parser.add_argument("--method", choices=METHODS, help="default: the best there is")
        parser.add_argument("--issuer", default="", type=str.upper, metavar="ISS", help="a hint")
        parser.add_argument("--category", default="", type=str.upper, metavar="C", help="a hint")
        parser.add_argument("--year", type=int, help="a hint: when the document was issued")
        parser.add_argument("--top", type=int, default=TOP, metavar="K", help="candidates to list")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        if not 1 <= options["top"] <= MAX_TOP:
            raise UsageError(f"--top takes a number from 1 to {MAX_TOP}.")
        return identify_batch(
            progress,
            Batch.of_paths(options["paths"]),
            options["method"],
            datasets.named(options["dataset"]) if options["dataset"] else None,
            Hints(options["issuer"], options["category"], options["year"]),
            options["top"],
        )

    def describe(self, line: Line) -> str:
        if "error" in line:
            return f"{line['file']}: {line['error']}"
        page = f", page {line['page']}" if line["page"] > 1 else ""
        return f"{line['file']}{page}: {'; '.join(map(_verdict, [line, *line['further']]))}"


def _verdict(found: Line) -> str:
    if not found["candidates"]:
        return "unknown"
    best = found["candidates"][0]
    design = " ".join(filter(None, [best["label"], best["side"], f"{best['probability']:.0%}"]))
    if found["twins"] and len(found["candidates"]) > 1:
        design += f" (cannot be told from {found['candidates'][1]['label']})"
    return design if found["label"] else f"unknown (nearest: {design})"
