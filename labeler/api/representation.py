"""How a scan looks in the API, in a fixed number of queries however many there are."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse

from idcurate.core.prepared import prepared
from labeler.access import Seat
from labeler.labels import is_blind, is_trial
from labeler.models import Label, Scan, SourceName, State, Suggestion
from labeler.models.scans import scans_by_id
from labeler.resolution import opinions, uncancelled
from labeler.suggestions import Answer, Guess
from prado.catalog import shown_references
from prado.models import Design, Reference

Json = dict[str, Any]
MOST_PARTNERS = 6
ABOUT_A_DESIGN = ("code", "title", "issuer", "issuer_name", "category", "year")


def url(route: str, pk: int) -> str:
    return _pattern(route).replace("/0/", f"/{pk}/")


@cache
def _pattern(route: str) -> str:
    """`reverse` is slow enough to show on a page of a hundred scans."""
    return reverse(f"api:{route}", args=[0])


def brief(seat: Seat, scans: Sequence[Scan]) -> list[Json]:
    """Enough for a thumbnail."""
    first_name = dict(_names([scan.source_id for scan in scans]))
    designs = _codes(list({pk for s in scans for pk in (s.suggested_id, s.design_id) if pk}))
    codes: dict[int | None, str] = dict(designs)
    labels = {pk: rest for pk, *rest in _labels([s.label_id for s in scans if s.label_id])}

    def describe(scan: Scan) -> Json:
        family, kind, side, checked = labels.get(scan.label_id or 0, ("", None, scan.side, True))
        return {
            "id": scan.pk,
            "version": scan.version,
            "state": scan.state,
            "file": first_name[scan.source_id],
            "page": scan.page + 1,
            "image": url("scan-image", scan.pk),
            "straightened": scan.quad and url("scan-straightened", scan.pk),
            "label": codes.get(scan.design_id) or family or kind,
            "side": side,
            "automatic": not checked,
            "suggested": codes.get(scan.suggested_id),
            "suggested_side": scan.suggested_side,
            "probability": scan.probability,
        }

    def disguised(scan: Scan) -> Json:
        return {
            **describe(scan),
            "version": 0,
            "state": State.OPEN,
            "label": None,
            "side": scan.side,
        }

    return [disguised(scan) if is_trial(seat, scan) else describe(scan) for scan in scans]


def full(seat: Seat, scans: Sequence[Scan]) -> list[Json]:
    """More than one scan should come from `loaded`."""
    ids = [scan.pk for scan in scans]
    answers: defaultdict[int, dict[str, Answer]] = defaultdict(dict)
    for scan_id, method, answer in _suggestions(ids):
        answers[scan_id][method] = answer
    tags = defaultdict(list)
    for scan_id, name in _tags(ids):
        tags[scan_id].append(name)
    guessed = {
        g["design"] for each in answers.values() for a in each.values() for g in a["candidates"]
    }
    suggestion, partners = _describer(seat, list(guessed)), _partners(seat, scans)
    return [
        {
            **summary,
            **_remarks(scan),
            **_answers(answers[scan.pk], scan.suggested_by, suggestion),
            "tags": sorted(tags[scan.pk]),
            "partners": partners[scan.pk],
            "opinions": _opinions(seat, scan),
            **_as_if_new(seat, scan),
        }
        for scan, summary in zip(scans, brief(seat, scans), strict=True)
    ]


def design(seat: Seat, pk: int) -> Json:
    [(_, *about)] = _designs([pk])
    references = [
        {"side": each.side, "image": url(each.image_route, each.pk)}
        for each in _references([pk], seat.dataset.pk)
    ]
    return {**dict(zip(ABOUT_A_DESIGN, about, strict=True)), "references": references}


def loaded(scans: QuerySet[Scan]) -> QuerySet[Scan]:
    return scans.select_related("document")


def one(seat: Seat, scan_id: int) -> Json:
    return full(seat, scans_by_id([scan_id]))[0]


def _remarks(scan: Scan) -> Json:
    return {
        "width": scan.width,
        "height": scan.height,
        "quad": scan.quad,
        "unframed": scan.unframed,
        "for_testing": scan.for_testing,
        "odd": scan.is_odd,
        "gold": scan.is_gold,
        "promoted": scan.promoted_to_id is not None,
        "shared": bool(scan.promoted_to and scan.promoted_to.shared_by),
        "note": scan.note,
        "issuer": scan.document.issuer if scan.document else "",
        "year": scan.document and scan.document.year,
        "metadata": scan.metadata,
    }


def _answers(answers: dict[str, Answer], leading: str, suggestion: Callable[[Guess], Json]) -> Json:
    def guesses(answer: Answer) -> list[Json]:
        described = map(suggestion, answer["candidates"])
        return [{key: each[key] for key in ("label", "side", "probability")} for each in described]

    lead = answers.get(leading)
    return {
        "twins": bool(lead and lead["twins"]),
        "suggestions": [suggestion(guess) for guess in lead["candidates"]] if lead else [],
        "methods": {
            name: {"known": a["known"], "candidates": guesses(a)} for name, a in answers.items()
        },
    }


def _describer(seat: Seat, design_ids: list[int]) -> Callable[[Guess], Json]:
    designs = {
        pk: dict(zip(ABOUT_A_DESIGN, rest, strict=True)) for pk, *rest in _designs(design_ids)
    }
    # Never a promoted scan, even where that was what matched.
    references = defaultdict(list)
    for each in _references(design_ids, seat.dataset.pk):
        references[each.design_id].append(each)

    def describe(guess: Guess) -> Json:
        design = designs[guess["design"]]
        shown = min(
            references[guess["design"]],
            key=lambda each: (each.pk != guess["reference"], each.side != guess["side"]),
            default=None,
        )
        return {
            "label": design["code"],
            "side": guess["side"],
            "probability": guess["probability"],
            **{name: design[name] for name in ABOUT_A_DESIGN[1:]},
            "thumbnail": shown and url(shown.image_route, shown.pk),
        }

    return describe


def _partners(seat: Seat, scans: Sequence[Scan]) -> defaultdict[int, list[Json]]:
    """Each scan's fellows: those of its document, and others from its sheet."""
    found: defaultdict[int, list[Json]] = defaultdict(list)
    documents = [scan.document_id for scan in scans if scan.document_id]
    sheets = [scan.source_id for scan in scans if scan.box]
    if not (documents or sheets):
        return found
    others = [other for other in _near(documents, sheets) if not is_trial(seat, other)]
    described = dict(zip(others, brief(seat, others), strict=True))
    for scan in scans:
        for other in others:
            paired = scan.document_id is not None and other.document_id == scan.document_id
            beside = (other.source_id, other.page) == (scan.source_id, scan.page)
            if other != scan and (paired or beside) and len(found[scan.pk]) < MOST_PARTNERS:
                found[scan.pk].append({**described[other], "paired": paired})
    return found


def _opinions(seat: Seat, scan: Scan) -> list[Json]:
    if not (seat.is_reviewer and scan.state == State.CONFLICT):
        return []
    history = list(scan.history.select_related("user", "design").order_by("pk"))
    return [
        {"person": str(row.user), "label": str(row), "side": row.side} for row in opinions(history)
    ]


def _as_if_new(seat: Seat, scan: Scan) -> Json:
    """A gold scan, or one that waits for a second opinion, shows only the caller's own answer."""
    if not is_blind(seat, scan):
        return {}
    own = uncancelled().filter(scan=scan, user=seat.user).order_by("pk").last()
    answer = {"label": own and str(own), "side": own.side if own else scan.side}
    if not is_trial(seat, scan):
        return answer
    plain = dict.fromkeys(["gold", "promoted", "shared", "for_testing", "odd"], False)
    state = State.LABELLED if own else State.OPEN
    return {
        **answer,
        **plain,
        "state": state,
        "version": int(bool(own)),
        "note": "",
        "tags": [],
        "partners": [],
    }


@prepared
def _names(source_ids: list[int]) -> QuerySet[SourceName, tuple[int, str]]:
    names = SourceName.objects.filter(source__in=source_ids)
    return names.order_by("-pk").values_list("source", "name")


@prepared
def _codes(ids: list[int]) -> QuerySet[Design, tuple[int, str]]:
    return Design.objects.filter(pk__in=ids).values_list("pk", "code")


@prepared
def _designs(ids: list[int]) -> QuerySet[Design, tuple[Any, ...]]:
    return Design.objects.filter(pk__in=ids).values_list("pk", *ABOUT_A_DESIGN)


@prepared
def _references(design_ids: list[int], dataset_id: int) -> QuerySet[Reference]:
    return shown_references(dataset_id).filter(design__in=design_ids)


@prepared
def _labels(ids: list[int]) -> QuerySet[Label, tuple[Any, ...]]:
    return Label.objects.filter(pk__in=ids).values_list("pk", "family", "kind", "side", "checked")


@prepared
def _suggestions(scan_ids: list[int]) -> QuerySet[Suggestion, tuple[int, str, Answer]]:
    return Suggestion.objects.filter(scan__in=scan_ids).values_list("scan", "method", "answer")


@prepared
def _tags(scan_ids: list[int]) -> QuerySet[Any, tuple[int, str]]:
    return Scan.tags.through.objects.filter(scan__in=scan_ids).values_list("scan", "tag__name")


@prepared
def _near(document_ids: list[int], sheet_ids: list[int]) -> QuerySet[Scan]:
    near = Q(document__in=document_ids) | Q(source__in=sheet_ids, box__isnull=False)
    return Scan.objects.filter(near).order_by("pk")
