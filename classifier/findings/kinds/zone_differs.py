"""Labels of another issuer or category than the scan's valid machine-readable zone names."""

from collections.abc import Iterator

from classifier.findings.kinds.base import Found, Inspection, Relabelling
from classifier.models.findings import Finding
from labeler.access import Seat
from labeler.labels import Decision
from labeler.models import Label, Scan
from labeler.zones import contradicts

CATEGORIES = {"A": "passport", "B": "card", "C": "visa"}


class ZoneDiffers(Relabelling):
    name, title = "zone_differs", "Labels against the MRZ"
    fixing, dismissing = "Relabel as the MRZ says", "The label is right"

    def find(self, inspection: Inspection) -> Iterator[Found]:
        from classifier.reading.zones import read_dataset  # slow to import

        read_dataset(inspection.progress, inspection.dataset)
        rows = inspection.scans.filter(zone__category__gt="", label__isnull=False).values_list(
            *("pk", "label", "zone__issuer", "zone__category", "label__family"),
            *("design__issuer", "design__category"),
            *("suggested", "suggested_side", "suggested__issuer", "suggested__category"),
        )
        for scan, label, issuer, category, family, *rest in rows.iterator(5000):
            labelled = family.rpartition("-")[::2] if family else rest[:2]
            if None not in labelled and contradicts(issuer, category, *labelled):
                design, side, *suggested = rest[2:]
                fits = design and not contradicts(issuer, category, *suggested)
                reason = f"Its MRZ is that of a {CATEGORIES[category]} of {issuer}."
                yield Found(
                    [scan], reason, 1, design if fits else None, side if fits else "", [label]
                )

    def fix(self, seat: Seat, finding: Finding, scans: list[Scan]) -> str:
        """To the suggested design if that fits, and else to issuer and category alone."""
        [scan] = scans
        family = Decision(Label.Kind.FAMILY, family=f"{scan.zone.issuer}-{scan.zone.category}")
        design = finding.design and finding.design.resolved().pk
        decision = Decision(Label.Kind.DESIGN, design, side=finding.side) if design else family
        return self.relabel(seat, {scan.pk: decision})
