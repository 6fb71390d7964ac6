"""Look for every kind of finding, and keep the results in step with what people have settled."""

import hashlib
from collections.abc import Iterable
from itertools import zip_longest

from django.db import transaction

from classifier.findings import linking, queues
from classifier.findings.kinds import KINDS
from classifier.findings.kinds.base import Found, Inspection
from classifier.models.findings import Audit, Finding, Mention, Profile
from classifier.suggesting import suggest
from idcurate.core import locks
from idcurate.core.database import analyze_grown_tables
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan
from prado.catalog import references_for


def audit_job(progress: Progress, dataset_id: int) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=dataset_id)
    audit(progress, dataset)
    return {"findings": queues.standing(dataset).count()}


def audit(progress: Progress, dataset: Dataset) -> None:
    inspection = Inspection(progress, dataset)
    with locks.exclusively(f"audit-{dataset.pk}"):
        suggest(progress, dataset)
        analyze_grown_tables()  # a command has no server that would
        if not references_for(dataset.pk).exists():
            inspection.leave_out("There are no references, so the matcher checked no label.")
        Profile.objects.filter(scan__dataset=dataset, length=None).delete()  # it may be back
        linking.link(progress, dataset, inspection.scans)
        for kind in KINDS.values():
            progress.update(kind.title, 0, None)
            store(dataset, kind.name, kind.find(inspection))
        Audit.objects.update_or_create(dataset=dataset, defaults={"left_out": inspection.left_out})


def store(dataset: Dataset, kind: str, found: Iterable[Found], *, complete: bool = True) -> None:
    """Where `found` is complete, other open ones no longer stand."""
    new = {_key(each): each for each in found}
    gone = []
    for row in dataset.findings.filter(kind=kind).defer("receipt"):
        again = new.pop(row.key, None)
        if row.state != Finding.State.OPEN:
            continue
        if again is None:
            gone.append(row.pk)
        elif (again.reason, again.weight) != (row.reason, row.weight):
            dataset.findings.filter(pk=row.pk).update(reason=again.reason, weight=again.weight)
    for ids in batched(gone if complete else [], 200):
        Finding.objects.filter(pk__in=ids, state=Finding.State.OPEN).delete()
    for keys in batched(new, 200):
        _add(dataset, kind, {key: new[key] for key in keys})


def _key(found: Found) -> str:
    about = (sorted(found.scans), sorted(found.labels), found.design)
    return hashlib.sha256(repr(about).encode()).hexdigest()[:32]


@transaction.atomic
def _add(dataset: Dataset, kind: str, found: dict[str, Found]) -> None:
    named = [scan for each in found.values() for scan in each.scans]
    left = {
        scan
        for ids in batched(named, 500)
        for scan in Scan.objects.filter(pk__in=ids).values_list("pk", flat=True)
    }
    rows = Finding.objects.bulk_create(
        Finding(
            dataset=dataset,
            kind=kind,
            key=key,
            reason=each.reason,
            weight=each.weight,
            design_id=each.design,
            side=each.side,
        )
        for key, each in found.items()
        if left.issuperset(each.scans)
    )
    Mention.objects.bulk_create(
        Mention(finding=row, scan_id=scan, label_id=label)
        for row in rows
        for scan, label in zip_longest(found[row.key].scans, found[row.key].labels)
    )
