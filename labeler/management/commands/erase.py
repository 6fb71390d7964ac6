from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandParser

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.progress import Progress
from labeler import datasets
from labeler.erasure import choosing, copies, erasing, retention
from labeler.models import Dataset, Erasure


class Command(ProductCommand):
    help = "Erase documents for good, with all that was made from them."

    def add_arguments(self, parser: CommandParser) -> None:
        many: dict[str, Any] = {"nargs": "+", "action": "extend"}
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--file", metavar="PATH", help="a file, or its imported name", **many)
        what.add_argument("--document", metavar="ID", help="as a labels file gave it", **many)
        what.add_argument("--number", metavar="N", help="a document's, as its MRZ has it", **many)
        what.add_argument("--scan", metavar="ID", type=int, help="as the API gives it", **many)
        what.add_argument(
            "--expired", action="store_true", help="what is past its dataset's retention period"
        )
        parser.add_argument("--page", type=int, metavar="N", help="of the file, counted from 1")
        parser.add_argument("--dataset", metavar="NAME", help="default: in all datasets")
        parser.add_argument(
            "--only", action="store_true", help="without the document's other scans and copies"
        )
        parser.add_argument("--dry-run", action="store_true", help="list the scans, and erase none")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        if options["page"] is not None and (options["page"] < 1 or not options["file"]):
            raise UsageError("--page goes with --file, and counts from 1.")
        if options["expired"]:
            if options["dataset"] or options["only"] or options["dry_run"]:
                raise UsageError("--expired takes no other option.")
            yield _report(retention.expire(progress))
            return
        within = Dataset.objects.all()
        if options["dataset"]:
            within = within.filter(pk=datasets.named(options["dataset"]).pk)
        ids = _chosen(options, within)
        ids = ids if options["only"] else choosing.whole_documents(ids, within)
        similar = {"similar": sorted(choosing.similar(ids, within))}
        if options["dry_run"]:
            yield {"would_erase": sorted(ids), **similar}
            return
        erasure = erasing.order(progress, ids, Erasure.Reason.REQUEST)
        erasing.carry_out_all(progress)
        yield {**_report([erasure]), **similar}

    def describe(self, line: Line) -> str:
        lists = ("copies", "similar")
        told = [super().describe({key: line[key] for key in line if key not in lists})]
        if line.get("models"):
            told.append(
                "Models that learned from them are marked. The server retrains active ones."
            )
        if similar := line.get("similar"):
            told.append(f"These scans look like the same document: {' '.join(map(str, similar))}")
        for copy in line.get("copies", []):
            where = copy["path"] or "downloaded"
            told.append(
                f"Still in: {copy['kind']} of {copy['created'][:16]}, {copy['person']}, {where}"
            )
        return "\n".join(told)


def _chosen(options: dict[str, Any], within: choosing.Datasets) -> set[int]:
    if options["file"]:
        return choosing.of_files(options["file"], within, options["page"])
    if options["document"]:
        return choosing.of_documents(options["document"], within)
    if options["number"]:
        return choosing.of_numbers(options["number"], within)
    return choosing.of_ids(options["scan"], within)


def _report(erasures: list[Erasure]) -> dict[str, Any]:
    counts, held = Counter(dict.fromkeys(erasing.COUNTS, 0)), dict[int, object]()
    for erasure in erasures:
        erasure.refresh_from_db()
        counts.update(erasure.counts)
        held |= {event.pk: copies.described(event) for event in copies.of(erasure)}
    # They were carried out together, and each has the totals of what that touched.
    totals = {key: erasures[0].counts[key] for key in ("exports", "models") if erasures}
    return {**counts, **totals, "copies": list(held.values())}
