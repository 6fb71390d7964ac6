"""Give stored scans their suggestions."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple, TypedDict

from django.db.models import Count, Q, QuerySet

from classifier import index, methods
from classifier.calibrating import recalibrate
from classifier.methods.base import Method, Question
from classifier.vision.matcher import Hints
from idcurate.core import batches
from idcurate.core.errors import BadFileError, Failure
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler import sheets, suggestions
from labeler.models import Dataset, Document, Scan, Suggestion, Zone
from labeler.suggestions import Answer
from labeler.zones import categories_allowed

UNREADABLE = "Its stored file is missing or damaged."


class Suggested(TypedDict):
    suggested: int
    unknown: int
    unchanged: int
    failed: list[Failure]


class Asked(NamedTuple):
    """A scan with the answers of every method that was heard on the way."""

    scan: Scan
    answers: dict[str, Answer]


class Asking:
    """Puts a dataset's scans before a method on all cores, and keeps track of those that fail."""

    def __init__(self, progress: Progress, dataset: Dataset) -> None:
        self._progress, self._dataset = progress, dataset
        self.failed: dict[int, Failure] = {}
        # Whether a sheet became several scans, which then have no answers yet.
        self.has_divided = False

    def ask(self, method: Method, ids: Iterable[int]) -> Iterator[Asked]:
        def work(question: Question) -> tuple[dict[str, Answer], list[Answer] | None]:
            try:
                method.answer(question)
            except (BadFileError, FileNotFoundError):
                return {}, None
            return question.answers, question.further

        wanted = (pk for pk in ids if pk not in self.failed)
        sent, kept = tee(_questions(self._dataset, wanted, method))
        outcomes = parallel_map(work, (question for _, question in sent))
        for (answers, further), (scan, _) in zip(outcomes, kept, strict=True):
            if not answers:
                scan.refresh_from_db(fields=["set_aside"])
                reason = scan.set_aside or UNREADABLE
                self.failed[scan.pk] = {"file": scan.source.name, "reason": reason}
                self._progress.log(f"{scan}: {reason}")
            elif further and _divide(scan, [answers["matcher"], *further]):
                self.has_divided = True
            else:
                yield Asked(scan, answers)


def suggest(
    progress: Progress,
    dataset: Dataset,
    name: str | None = None,
    only: QuerySet[Scan] | None = None,
) -> Suggested:
    """Answers that are still current are kept, so a second run does next to nothing."""
    counts = Suggested(suggested=0, unknown=0, unchanged=0, failed=[])
    scans = dataset.scans.all() if only is None else only
    if only is None and (labels := recalibrate(dataset)):
        progress.log(f"Fitted the matcher's probabilities to {labels:,} checked labels.")
    asking, version, had_help = Asking(progress, dataset), None, False
    # Again where sheets became new scans, where the catalog or the model changed meanwhile, and
    # for what other hosts left undone.
    while True:
        index.update(progress)
        method = methods.load(name, dataset)
        if method.version == version and not (asking.has_divided or had_help):
            break
        # The last round is this host's own, so a faulty helper cannot keep the job from ending.
        helpers_job = "suggest_batches" if method.version != version else None
        version, asking.has_divided = method.version, False
        current = Q(suggested_by=method.name, suggested_version=version)
        waiting_first = scans.exclude(current).alias(done=Q(label__isnull=False))
        ids = list(waiting_first.order_by("done", "pk").values_list("pk", flat=True))
        with batches.shared(progress, ids, helpers_job, dataset_id=dataset.pk, name=name) as own:
            for asked in own.track("Suggesting", asking.ask(method, own)):
                store(asked, method, leading=method.name)
                counts["suggested"] += 1
                counts["unknown"] += not asked.answers[method.name]["known"]
        had_help = bool(own.of_others)
        for some in batched(own.of_others, 5000):
            theirs = Scan.objects.filter(current, pk__in=some)
            answered, named = theirs.aggregate(Count("pk"), Count("suggested")).values()
            counts["suggested"] += answered
            counts["unknown"] += answered - named
    counts["failed"] = list(asking.failed.values())
    counts["unchanged"] = max(0, scans.count() - counts["suggested"] - len(asking.failed))
    return counts


def take_batches(
    progress: Progress, ids: Iterable[int], dataset_id: int, name: str | None
) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=dataset_id)
    method = methods.load(name, dataset)
    for asked in Asking(progress, dataset).ask(method, ids):
        store(asked, method, leading=method.name)
    return {}


def store(asked: Asked, method: Method, leading: str) -> None:
    versions = _versions(method)
    stamped = {name: (versions[name], answer) for name, answer in asked.answers.items()}
    suggestions.save(asked.scan, stamped, leading)


def current_answers(ids: list[int], method: Method) -> dict[int, dict[str, Answer]]:
    """By scan, those of the method and of what it needs."""
    current = Suggestion.objects.filter(scan__in=ids, version__in=_versions(method).values())
    answers: dict[int, dict[str, Answer]] = {}
    for scan, name, answer in current.values_list("scan", "method", "answer"):
        answers.setdefault(scan, {})[name] = answer
    return answers


def _versions(method: Method) -> dict[str, str]:
    return {each.name: each.version for each in method.with_needs()}


def _hints(scan: Scan) -> Hints:
    """What a person says of the issuer comes before what the machine-readable zone does."""
    document, zone = scan.document or Document(), getattr(scan, "zone", Zone())
    categories = zone.category and categories_allowed(zone.category)
    return Hints(document.issuer or zone.issuer, categories, document.year)


def _divide(scan: Scan, documents: list[Answer]) -> bool:
    quads = [document["quad"] for document in documents if document["quad"]]
    return len(quads) > 1 and sheets.divide(scan, quads)


def _questions(
    dataset: Dataset, ids: Iterable[int], method: Method
) -> Iterator[tuple[Scan, Question]]:
    for group in batched(ids, batches.SIZE):
        scans = (
            Scan.objects.filter(pk__in=group)
            .select_related("source", "document", "zone")
            .order_by("pk")
        )
        current = current_answers(group, method)
        # One that has moved since the job listed it must not get this dataset's private designs.
        for scan in [each for each in scans if each.dataset_id == dataset.pk]:
            stored = scan.stored
            question = Question(
                stored.picture,
                _hints(scan),
                cache=stored.cache,
                corners=scan.corners,
                answers=current.get(scan.pk, {}),
                further=None if scan.box or scan.version else [],
            )
            yield scan, question
