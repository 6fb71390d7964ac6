"""The findings that wait for a person, and what that person can do about one."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from classifier.findings.kinds import KINDS
from classifier.models.findings import Finding, Mention
from idcurate.core.errors import ConflictError, UsageError
from labeler.access import Seat
from labeler.groups import make_pile
from labeler.models import Dataset, Pile, Scan, State

OPEN, FIXED, DISMISSED = Finding.State.OPEN, Finding.State.FIXED, Finding.State.DISMISSED


def standing(dataset: Dataset) -> QuerySet[Finding]:
    """Open ones, less those whose scans were relabelled, excluded or moved since the audit."""
    mentions = Mention.objects.filter(finding=OuterRef("pk"))
    relabelled = Q(label_id__isnull=False) & (Q(scan__label=None) | ~Q(label_id=F("scan__label")))
    outdated = mentions.filter(
        relabelled | Q(scan__state=State.EXCLUDED) | ~Q(scan__dataset=dataset)
    )
    return dataset.findings.filter(Exists(mentions), ~Exists(outdated), state=OPEN).order_by(
        "-weight", "pk"
    )


def counts(dataset: Dataset) -> dict[str, int]:
    return dict(standing(dataset).values_list("kind").annotate(Count("pk")).order_by())


def scans_of(findings: Iterable[Finding]) -> defaultdict[int, list[int]]:
    """Ids, by finding."""
    scans = defaultdict(list)
    mentions = Mention.objects.filter(finding__in=findings, scan__dataset=F("finding__dataset"))
    for finding, scan in mentions.values_list("finding", "scan"):
        scans[finding].append(scan)
    return scans


def as_pile(dataset: Dataset, kind: str) -> Pile:
    mentions = Mention.objects.filter(finding__in=standing(dataset).filter(kind=kind))
    return make_pile(dataset, KINDS[kind].title, list(mentions.values_list("scan", flat=True)))


@transaction.atomic
def settle(seat: Seat, finding_id: int, state: str, keep: int | None = None) -> None:
    """Fix it, dismiss it, or open it again, which takes either back. Safe to repeat."""
    seat.require_unarchived()
    finding = Finding.objects.select_for_update().get(pk=finding_id)
    kind = KINDS[finding.kind]
    if finding.state == state:
        return
    if state == OPEN:
        _reopen(seat, finding)
    elif not standing(seat.dataset).filter(pk=finding.pk).exists():
        raise ConflictError("Someone has settled this finding, or changed its scans, meanwhile.")
    elif state == FIXED:
        finding.receipt = kind.fix(seat, finding, _scans(finding, keep))
    else:
        finding.receipt = kind.dismiss(finding, _scans(finding, None))
    finding.state = state
    finding.save()


def _reopen(seat: Seat, finding: Finding) -> None:
    if finding.state == FIXED:
        KINDS[finding.kind].undo(seat, finding)
    else:
        KINDS[finding.kind].undismiss(finding)
    finding.receipt = None


def _scans(finding: Finding, first: int | None) -> list[Scan]:
    scans = [mention.scan for mention in finding.mentions.select_related("scan__label")]
    if first not in (None, *(scan.pk for scan in scans)):
        raise UsageError("The scan to keep must be one of the finding's.")
    return sorted(scans, key=lambda scan: scan.pk != first)
