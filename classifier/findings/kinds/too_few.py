"""Classes with too few documents to train on and to test."""

from collections import defaultdict
from collections.abc import Iterator

from classifier.findings.kinds.base import Found, Inspection, Kind
from labeler.models import Split
from labeler.snapshots import checked_scans

ENOUGH = 5  # three to train on, and one for each other split


class TooFew(Kind):
    name, title, dismissing = "too_few", "Small classes", "Leave it so"

    def find(self, inspection: Inspection) -> Iterator[Found]:
        scans = defaultdict(list)
        for scan, design in checked_scans(inspection.dataset).values_list("pk", "design"):
            scans[design].append(scan)
        for design, ids in scans.items():
            documents = len({inspection.kin.get(scan, scan) for scan in ids})
            if documents < ENOUGH:
                lack = "to be in every split" if documents < len(Split) else "to train on"
                reason = f"{documents} checked document{'s' * (documents > 1)}: too few {lack}."
                yield Found(sorted(ids), reason, -documents, design)
