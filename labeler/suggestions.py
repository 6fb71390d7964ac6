"""Keep what methods answer. The labeler does not know who they are."""

from collections.abc import Mapping
from typing import TypedDict

from django.db.models import QuerySet

from idcurate.core.database import expendable
from idcurate.core.geometry import Quad
from labeler.models import Scan, Suggestion

TOP = 5
UNANSWERED = {
    "suggested_by": "",
    "suggested": None,
    "probability": None,
    "found_quad": None,
    "methods_disagree": False,
}


class Guess(TypedDict):
    design: int
    side: str
    reference: int | None
    probability: float
    score: float | None


class Answer(TypedDict):
    """Stored as JSON. `twins`: nothing visible separates the best candidates."""

    candidates: list[Guess]
    known: bool
    twins: bool
    quad: Quad | None


@expendable(beside_others=True)
def save(scan: Scan, answers: Mapping[str, tuple[str, Answer]], leading: str) -> None:
    """Store each method's (version, answer), and lead with one of them."""
    version, answer = answers[leading]
    best = answer["candidates"][0] if answer["candidates"] else None
    # If it was divided or moved meanwhile, the answers are another picture's or dataset's.
    as_asked = {"dataset": scan.dataset_id, "width": scan.width, "height": scan.height}
    same = Scan.objects.filter(pk=scan.pk, **as_asked).update(
        suggested_by=leading,
        suggested_version=version,
        suggested_id=_named(answer),
        suggested_side=best["side"] if best else "",
        methods_disagree=len({_named(each) for _, each in answers.values()}) > 1,
        probability=best["probability"] if best else 0,
        found_quad=answer["quad"],
    )
    if not same:
        return
    Suggestion.objects.bulk_create(
        [
            Suggestion(
                scan=scan, method=method, version=version, answer=answer, named=_named(answer)
            )
            for method, (version, answer) in answers.items()
        ],
        update_conflicts=True,
        unique_fields=["scan", "method"],
        update_fields=["version", "answer", "named"],
    )


def _named(answer: Answer) -> int | None:
    return answer["candidates"][0]["design"] if answer["known"] else None


def forget(scans: QuerySet[Scan]) -> None:
    """Have the next run answer again, because what is known of these scans has changed."""
    Suggestion.objects.filter(scan__in=scans).update(version="")
    scans.update(suggested_version="")
