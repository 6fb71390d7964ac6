from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from classifier.findings import queues
from classifier.findings.auditing import audit
from classifier.findings.kinds import KINDS
from classifier.findings.kinds.flawed import UNREADABLE
from classifier.findings.names import file_names, listed
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler import datasets


class Command(ProductCommand):
    help = "Find a dataset's likely wrong labels, duplicates, poor scans and small classes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="DATASET")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        dataset = datasets.named(options["dataset"])
        audit(progress, dataset)
        names, standing = file_names(dataset), queues.standing(dataset).select_related("design")
        for kind in KINDS:
            for findings in batched(list(standing.filter(kind=kind)), 500):
                scans = queues.scans_of(findings)
                for finding in findings:
                    yield {
                        "kind": kind,
                        "files": [names[scan] for scan in scans[finding.pk]],
                        "scans": scans[finding.pk],
                        "reason": finding.reason,
                        "design": finding.design and finding.design.code,
                        **({"error": finding.reason} if kind == UNREADABLE.name else {}),
                    }
        if not standing.exists():
            progress.log("Nothing was found." if names else f"{dataset} has no scans.")

    def describe(self, line: Line) -> str:
        design = f" ({line['design']})" if line["design"] else ""
        return f"{line['kind']}: {listed(line['files'])}: {line['reason']}{design}"
