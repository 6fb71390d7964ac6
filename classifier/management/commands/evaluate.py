from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from classifier.models.studies import Study
from classifier.studies import planning, report, running
from classifier.suggesting import UNREADABLE
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.models import Scan


class Command(ProductCommand):
    help = "Compare methods on a dataset's checked labels. The Compare page keeps the study."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("dataset", metavar="DATASET")
        add("--method", action="append", default=[], metavar="M", help="repeat it, or say all")
        add("--folds", type=int, default=planning.FOLDS, metavar="N")
        add("--test-on", metavar="OTHER", help="test on another dataset, in place of folds")
        add("--sizes", default="", metavar="1,2,5", help="also train on so many scans per design")
        add("--aberrations", action="store_true", help="spoil references, and use no scans")
        add("--sample", type=int, metavar="N", help="the most scans, or references, to use")
        add("--seed", type=int, default=0)
        add("--html", type=Path, metavar="FILE", help="write the report")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        if (html := options["html"]) and (html.exists() or not html.parent.is_dir()):
            raise UsageError("--html takes a new file in a folder that exists.")
        study = planning.plan(
            datasets.named(options["dataset"]),
            Study.Kind.ABERRATIONS if options["aberrations"] else Study.Kind.METHODS,
            options["method"],
            options["folds"],
            datasets.named(options["test_on"]) if options["test_on"] else None,
            planning.parse_sizes(options["sizes"]),
            options["sample"],
            options["seed"],
        )
        study.save()
        try:
            for row in running.run(progress, study):
                yield _line(study, row)
        finally:
            if not study.rows:
                planning.delete(study)
        if html:
            study.refresh_from_db()
            html.write_text(report.as_one_file(study), encoding="utf-8")

    def describe(self, line: Line) -> str:
        if "error" in line:
            return f"{line['method']}: {line['error']}"
        parts = [f"accuracy {line['accuracy']:6.1%}", f"top-1 {line['top1']:.1%}"]
        if "map" in line:
            parts[0] += " ({:.1%} to {:.1%})".format(*line["accuracy_interval"])
            parts += [f"per class {line['class_accuracy']:.1%}", f"mAP {line['map']:.1%}"]
        parts.append(f"{line['ms_per_scan']:,.0f} ms")
        parts += [f"{e['accuracy']:.1%} with {e['size']} a design" for e in line.get("by_size", [])]
        return f"{line['method']:20} {', '.join(parts)}"


def _line(study: Study, row: Line) -> Line:
    if "error" in row:
        return {**dict.fromkeys(["accuracy", "class_accuracy", "map", "ms_per_scan"]), **row}
    unreadable = Scan.objects.filter(pk__in=study.scope.get("unreadable", []))
    return {
        **{key: value for key, value in row.items() if key != "confusion"},
        "study": study.pk,
        "failed": [{"file": scan.source.name, "reason": UNREADABLE} for scan in unreadable],
    }
