"""Find the scans of the document that somebody wants erased."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from django.db.models import Q, QuerySet

from idcurate.core.errors import UsageError
from idcurate.core.inputs import Batch
from idcurate.core.parallel import batched
from labeler import zones
from labeler.erasure.marks import marks_of
from labeler.filters import filtered
from labeler.models import Dataset, Document, Link, Scan, Source, SourceName, State, Zone

Datasets = QuerySet[Dataset]
# From some scans' ids to a condition on their fellows.
Relation = Callable[[list[int]], Q]


def of_files(paths: Sequence[str], within: Datasets, page: int | None = None) -> set[int]:
    """By content, or by the name that it was imported under if there is no such file any more."""
    scans = Scan.objects.filter(dataset__in=within, **{"page": page - 1} if page else {})
    found = set[int]()
    for path in paths:
        if Path(path).exists():
            hashes = (hashlib.sha256(file.data).hexdigest() for file in Batch.of_paths([path]))
            ways = [Q(source__sha256__in=some) for some in batched(hashes, 500)]
        else:
            named = SourceName.objects.filter(name=path, source__dataset__in=within)
            if len({*named.values_list("source__sha256")}) > 1:
                raise UsageError(f"Different files were imported as {path}. Give the file itself.")
            ways = [Q(source__in=named.values("source"))]
        own = {pk for way in ways for pk in scans.filter(way).values_list("pk", flat=True)}
        if not own:
            raise UsageError(f"No scan is from {path}. Nothing was erased.")
        found |= own
    return found


def of_documents(keys: Sequence[str], within: Datasets) -> set[int]:
    found = set[int]()
    for key in keys:
        documents = Document.objects.filter(dataset__in=within, key=key, scans__isnull=False)
        names = sorted({*documents.values_list("dataset__name", flat=True)}) if key else []
        if not names:
            raise UsageError(f"No labels file named a document '{key}'. Nothing was erased.")
        if len(names) > 1:  # and they may be different people's
            raise UsageError(f"{' and '.join(names)} each have a document '{key}'. Name the one.")
        found.update(documents.values_list("scans", flat=True))
    return found


def of_numbers(numbers: Sequence[str], within: Datasets) -> set[int]:
    found = set[int]()
    for number in numbers:
        own = zones.with_number(number, Zone.objects.filter(scan__dataset__in=within))
        if not own:
            raise UsageError(f"No zone that was read has the number {number}. Nothing was erased.")
        if len({*Zone.objects.filter(scan__in=own[:1000]).values_list("digest")}) > 1:
            raise UsageError(
                f"Several people's documents have the number {number}. Name the scans."
            )
        found.update(own)
    return found


def of_ids(ids: Sequence[int], within: Datasets) -> set[int]:
    found = _matching(ids, [lambda some: Q(pk__in=some)], within)
    if missing := set(ids) - found:
        raise UsageError(f"There is no scan {min(missing)}. Nothing was erased.")
    return found


def of_text(text: str, dataset: Dataset, most: int) -> set[int]:
    """By a document's id or number, or part of a holder's or a file's name: `most` of each."""
    if not text:
        return set()
    scans, read = dataset.scans.all(), Zone.objects.filter(scan__dataset=dataset)
    ways = [
        scans.filter(document__key=text),
        scans.filter(pk__in=zones.with_number(text, read)[:most]),
        scans.filter(pk__in=zones.with_words(text, read).values("scan")),
        filtered(scans, {"file": text}),
        filtered(scans, {"file": text, "state": State.EXCLUDED}),
    ]
    return {pk for way in ways for pk in way.values_list("pk", flat=True)[:most]}


def whole_documents(ids: set[int], within: Datasets) -> set[int]:
    """With their documents' other scans, and all copies of the same photos."""
    found, new = set(ids), set(ids)
    while new := _matching(new, SURE, within) - found:
        found |= new
    return found


def similar(ids: set[int], within: Datasets) -> set[int]:
    """Scans that only look like the same document, which is for a person to decide."""
    return _matching(ids, [_linked(Link.Kind.SAME_DOCUMENT)], within) - ids


def _matching(ids: Iterable[int], relations: Sequence[Relation], within: Datasets) -> set[int]:
    allowed = set(within.values_list("pk", flat=True))
    return {
        scan
        for some in batched(ids, 200)
        for relation in relations
        for scan, dataset in Scan.objects.filter(relation(some)).values_list("pk", "dataset")
        if dataset in allowed
    }


def _of_one_document(ids: list[int]) -> Q:
    return Q(document__in=Scan.objects.filter(pk__in=ids).values("document"))


def _with_one_zone(ids: list[int]) -> Q:
    return Q(zone__digest__in=Zone.objects.filter(scan__in=ids, digest__gt="").values("digest"))


def _in_other_datasets(ids: list[int]) -> Q:
    marks, own = marks_of(ids), Scan.objects.filter(pk__in=ids).values("source__sha256")
    sources = Source.objects.filter(dataset__in=Dataset.objects.all(), sha256__in=own)
    return Q(
        pk__in=[
            scan.pk
            for scan in Scan.objects.filter(source__in=sources).select_related("source")
            if any(scan.source.sha256.startswith(m.file) and m.is_copy(scan) for m in marks)
        ]
    )


def _linked(kind: str) -> Relation:
    def relation(ids: list[int]) -> Q:
        links = Link.objects.filter(Q(earlier__in=ids) | Q(later__in=ids), kind=kind)
        return Q(pk__in={end for ends in links.values_list("earlier", "later") for end in ends})

    return relation


SURE: list[Relation] = [
    _of_one_document,
    _with_one_zone,
    _in_other_datasets,
    _linked(Link.Kind.DUPLICATE),
]
