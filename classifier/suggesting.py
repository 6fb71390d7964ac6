"""Give stored scans their suggestions."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from django.db.models import Q, QuerySet

from classifier import index, methods
from classifier.methods.base import Method, Question
from classifier.vision.matcher import Hints
from idcurate.core.errors import BadFileError, Failure
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler import sheets, suggestions
from labeler.models import Dataset, Scan, Suggestion


class Suggested(TypedDict):
    suggested: int
    unknown: int
    unchanged: int
    failed: list[Failure]


class _Outcome(NamedTuple):
    scan: Scan
    question: Question
    problem: str = ""


def suggest(progress: Progress, dataset: Dataset, name: str | None = None) -> Suggested:
    """Answers that are still current are kept, so a second run does next to nothing."""
    counts = Suggested(suggested=0, unknown=0, unchanged=0, failed=[])
    unreadable: set[int] = set()
    version, divided = None, False
    # Again where sheets became new scans, or where the catalog or the model changed meanwhile.
    while True:
        index.update(progress)
        method = methods.load(name, dataset)
        if method.version == version and not divided:
            break
        version = method.version
        stale = dataset.scans.exclude(suggested_by=method.name, suggested_version=version)
        divided = _answer_all(progress, method, stale, counts, unreadable)
    counts["unchanged"] = max(0, dataset.scans.count() - counts["suggested"] - len(unreadable))
    return counts


def _answer_all(
    progress: Progress,
    method: Method,
    scans: QuerySet[Scan],
    counts: Suggested,
    unreadable: set[int],
) -> bool:
    def work(asked: _Outcome) -> _Outcome:
        try:
            method.answer(asked.question)
        except (BadFileError, FileNotFoundError):
            return asked._replace(problem="Its stored file is missing or damaged.")
        return asked

    waiting_first = scans.alias(done=Q(label__isnull=False)).order_by("done", "pk")
    ids = [pk for pk in waiting_first.values_list("pk", flat=True) if pk not in unreadable]
    versions = {each.name: each.version for each in method.with_needs()}
    outcomes = parallel_map(work, _questions(ids, versions))
    divided = False
    for scan, question, problem in progress.track("Suggesting", outcomes, len(ids)):
        answers = question.answers
        if problem:
            unreadable.add(scan.pk)
            counts["failed"].append({"file": scan.source.name, "reason": problem})
            progress.log(f"{scan}: {problem}")
        elif question.further and _divide(scan, [answers["matcher"], *question.further]):
            divided = True
        else:
            stamped = {name: (versions[name], answers[name]) for name in answers}
            suggestions.save(scan, stamped, leading=method.name)
            counts["suggested"] += 1
            counts["unknown"] += not answers[method.name]["known"]
    return divided


def _divide(scan: Scan, documents: list[suggestions.Answer]) -> bool:
    quads = [document["quad"] for document in documents if document["quad"]]
    return len(quads) > 1 and sheets.divide(scan, quads)


def _questions(ids: list[int], versions: dict[str, str]) -> Iterator[_Outcome]:
    for group in batched(ids, 100):
        scans = (
            Scan.objects.filter(pk__in=group).select_related("source", "document").order_by("pk")
        )
        current: dict[int, dict[str, suggestions.Answer]] = {pk: {} for pk in group}
        for row in Suggestion.objects.filter(scan__in=group, version__in=versions.values()):
            current[row.scan_id][row.method] = row.answer
        for scan in list(scans):
            document, stored = scan.document, scan.stored
            question = Question(
                stored.picture,
                Hints(issuer=document.issuer, year=document.year) if document else Hints(),
                cache=stored.cache,
                corners=scan.corners,
                answers=current[scan.pk],
                further=None if scan.box or scan.version else [],
            )
            yield _Outcome(scan, question)
