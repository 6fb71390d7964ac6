"""Scans of one document, such as its recto and verso, that are labelled as different designs."""

from collections.abc import Iterator
from itertools import groupby

from django.db.models import Count

from classifier.findings.kinds.base import Found, Inspection, Relabelling
from classifier.models.findings import Finding
from labeler.access import Seat
from labeler.labels import Decision
from labeler.models import Label, Scan


class SidesDiffer(Relabelling):
    name, title = "sides_differ", "Sides that disagree"
    fixing, dismissing, keeps_one = "Give all this one's design", "Both are right", True

    def find(self, inspection: Inspection) -> Iterator[Found]:
        sides = inspection.scans.exclude(document=None).exclude(design=None)
        designs = sides.values("document").annotate(designs=Count("design", distinct=True))
        torn = sides.filter(document__in=designs.filter(designs__gt=1).values("document"))
        for _, group in groupby(torn.order_by("document", "pk"), lambda scan: scan.document_id):
            scans = sorted(group, key=_support, reverse=True)
            yield Found(
                [scan.pk for scan in scans],
                "The scans of one document are labelled as different designs.",
                labels=[scan.label_id or 0 for scan in scans],
            )

    def fix(self, seat: Seat, finding: Finding, scans: list[Scan]) -> str:
        design = scans[0].design_id
        decisions = {
            scan.pk: Decision(Label.Kind.DESIGN, design, side=scan.label.side)
            for scan in scans
            if scan.label and scan.design_id != design
        }
        return self.relabel(seat, decisions)


def _support(scan: Scan) -> float:
    return (scan.probability or 0) * (1 if scan.suggested_id == scan.design_id else -1)
