"""What the findings that come from links share."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from classifier.findings.kinds.base import Excluding, Inspection
from classifier.models.findings import Finding
from idcurate.core.parallel import batched
from labeler import groups
from labeler.models import Dataset, Link, Scan, State


class Member(NamedTuple):
    scan: int
    document: int | None
    design: int | None
    state: str
    length: float | None


class Linked(Excluding):
    fixing, keeps_one = "Keep one, exclude the rest", True
    # The kinds of link that hold one of its groups together.
    follows: list[str]

    def groups(self, inspection: Inspection) -> Iterator[list[Member]]:
        """In each, the scan most worth keeping comes first."""
        group_of = self._group_of(inspection.dataset)
        members = defaultdict(list)
        for ids in batched(sorted(group_of), 500):
            scans = inspection.scans.filter(pk__in=ids).order_by("pk")
            for row in scans.values_list("pk", "document", "design", "state", "profile__length"):
                members[group_of[row[0]]].append(Member(*row))
        return (sorted(group, key=_worth) for group in members.values() if len(group) > 1)

    def dismiss(self, finding: Finding, scans: list[Scan]) -> Any:
        """Also links through an excluded scan. `linking` never joins these scans again."""
        group_of = self._group_of(finding.dataset)
        ours = {group_of.get(scan.pk) for scan in scans}
        members = [scan for scan, group in group_of.items() if group in ours]
        among = Link.objects.filter(earlier__in=members, kind=self.name)
        removed = list(among.values("earlier_id", "later_id", "kind"))
        among.delete()
        return removed

    def undismiss(self, finding: Finding) -> None:
        links = [Link(**row) for row in finding.receipt or []]
        ends = {end for link in links for end in (link.earlier_id, link.later_id)}
        left = finding.dataset.scans.in_bulk(ends)
        whole = (link for link in links if link.earlier_id in left and link.later_id in left)
        Link.objects.bulk_create(whole, ignore_conflicts=True)

    def _group_of(self, dataset: Dataset) -> dict[int, int]:
        links = groups.links(dataset).filter(kind__in=self.follows)
        return groups.joined(links.values_list("earlier", "later"))


def _worth(member: Member) -> tuple[bool, float]:
    # In steps, so that of two copies of one size the earlier import is kept.
    return member.state != State.LABELLED, -round((member.length or 0) / 50)
