"""Labels that the matcher disagrees with, or a network that was fitted without their scans."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Count, F, Q, QuerySet

from classifier.findings.kinds.base import Found, Inspection, Relabelling
from classifier.models.findings import Finding
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import batched
from labeler.access import Seat
from labeler.labels import Decision
from labeler.models import Dataset, Label, Scan, Suggestion
from labeler.suggestions import Answer
from prado.catalog import references_for
from prado.models import Design

# The matcher's probability for a label: to doubt it, and to outweigh the network's doubt.
DOUBTS_UNDER, CLEARS_FROM = 0.2, 0.9
TWIN_FROM = 0.1


class WrongLabel(Relabelling):
    name, title = "wrong_label", "Likely wrong labels"
    fixing, dismissing = "Relabel", "The label is right"

    def find(self, inspection: Inspection) -> Iterator[Found]:
        # Heavy, and the web process reads this module for its buttons.
        from classifier.findings.second_opinion import doubted

        matched = {
            found.scans[0]: found for found in disputed(inspection.dataset, inspection.scans)
        }
        try:
            doubts = list(doubted(inspection))
        except StoppedError as error:
            inspection.leave_out(f"Labels were checked by the matcher alone. {error}")
            doubts = []
        for some in batched(doubts, 500):
            rows = _answers().filter(scan__in=[found.scans[0] for found in some])
            shares = {
                scan: _share_of(design, answer)
                for scan, design, answer in rows.values_list("scan", "scan__design", "answer")
            }
            for found in some:
                scan = found.scans[0]
                if scan in matched:
                    yield _seconded(matched.pop(scan), found)
                elif shares.get(scan, 0) < CLEARS_FROM:
                    yield found
        yield from matched.values()

    def fix(self, seat: Seat, finding: Finding, scans: list[Scan]) -> str:
        assert finding.design and scans[0].label
        design, side = finding.design.resolved().pk, finding.side or scans[0].label.side
        return self.relabel(seat, {scans[0].pk: Decision(Label.Kind.DESIGN, design, side=side)})


def disputed(dataset: Dataset, scans: QuerySet[Scan]) -> Iterator[Found]:
    """By the matcher's stored answers alone."""
    named = _answers().filter(scan__in=scans.exclude(label=None), named__isnull=False)
    against = named.filter(Q(scan__design=None) | ~Q(named=F("scan__design")))
    columns = ("scan", "scan__label", "scan__design", "scan__label__family", "answer")
    rows = list(against.values_list(*columns))
    # Of a design that it has no picture of, the matcher always names the nearest version.
    shown = set(references_for(dataset.pk).values_list("design", flat=True))
    sizes = dict(scans.values_list("design").annotate(Count("pk")).order_by())
    taken_for = Counter(
        (design, answer["candidates"][0]["design"]) for _, _, design, _, answer in rows
    )
    families = {
        pk: "-".join(rest) for pk, *rest in Design.objects.values_list("pk", "issuer", "category")
    }
    for scan, label, design, family, answer in rows:
        best = answer["candidates"][0]
        lacks_picture = design and design not in shown
        is_nearest = lacks_picture and taken_for[design, best["design"]] > sizes[design] / 2
        is_doubted = _share_of(design, answer) < DOUBTS_UNDER
        if is_doubted and not is_nearest and families.get(best["design"]) != family:
            reason = f"The matcher is {min(best['probability'], 0.99):.0%} sure of another design."
            yield Found([scan], reason, best["probability"], best["design"], best["side"], [label])


def _answers() -> QuerySet[Suggestion]:
    return Suggestion.objects.filter(method="matcher")


def _share_of(design: int | None, answer: Answer) -> float:
    """A design that nothing visible separates from the best counts as the best."""
    own = sum(each["probability"] for each in answer["candidates"] if each["design"] == design)
    return 1 if answer["twins"] and own > TWIN_FROM else own


def _seconded(matched: Found, predicted: Found) -> Found:
    if matched.design != predicted.design:
        return matched
    return replace(
        matched,
        reason=f"{matched.reason} The network agrees.",
        weight=matched.weight + predicted.weight,
    )
