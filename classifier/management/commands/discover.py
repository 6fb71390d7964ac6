from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError, CommandParser

from classifier.findings.discovering import discover, unreadable
from classifier.findings.names import file_names, listed
from idcurate.core.commands import SOME_FAILED, Line, ProductCommand
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Group a dataset's unknown scans by design. Name the groups on its page, New designs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")
        parser.add_argument("--k", type=int, help="make this many groups, by k-means")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        dataset = datasets.named(options["dataset"])
        found, names = discover(progress, dataset, options["k"]), file_names(dataset)
        for discovery in found:
            scans = list(discovery.scans.order_by("pk").values_list("pk", flat=True))
            files = [names[scan] for scan in scans]
            yield {
                "id": discovery.pk,
                "files": files,
                "scans": scans,
                "best": names[discovery.best_id],
            }
        # Not lines, each of which is a proposed design.
        if damaged := [names[profile.pk] for profile in unreadable(dataset)]:
            raise CommandError(f"Missing or damaged: {listed(damaged)}", returncode=SOME_FAILED)

    def describe(self, line: Line) -> str:
        return f"Group {line['id']}, {len(line['files']):,} scans: {listed(line['files'])}"
