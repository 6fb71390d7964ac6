"""Freeze a dataset's checked labels, with a split for each scan."""

from collections.abc import Iterator

from django.db.models import Count, QuerySet

from idcurate.core.parallel import batched
from labeler.models import Dataset, Scan, Snapshot, SnapshotItem, Split, State
from labeler.splits import Member, assign_splits


def checked_scans(dataset: Dataset) -> QuerySet[Scan]:
    """Those to train on and export."""
    checked = dataset.scans.filter(state=State.LABELLED, label__checked=True, design__isnull=False)
    return checked.exclude(tags__keeps_out=True)


def take(dataset: Dataset, seed: int = 0) -> Snapshot:
    columns = ("pk", "design", "document", "split", "for_testing", "label__side")
    rows = list(checked_scans(dataset).values_list(*columns))
    members = [
        Member(scan, design, ("document", document) if document else scan, split, for_testing)
        for scan, design, document, split, for_testing, _ in rows
    ]
    splits = assign_splits(members, seed)
    for split in Split.values:
        moved = (each.scan for each in members if each.split != splits[each.scan] == split)
        for group in batched(moved, 500):
            Scan.objects.filter(pk__in=group).update(split=split)
    snapshot = dataset.snapshots.create(seed=seed)
    for batch in batched(rows, 500):
        SnapshotItem.objects.bulk_create(
            SnapshotItem(
                snapshot=snapshot, scan_id=scan, design_id=design, side=side, split=splits[scan]
            )
            for scan, design, *_, side in batch
        )
    snapshot.complete = True
    snapshot.save()
    return snapshot


def too_few(snapshot: Snapshot) -> set[int]:
    """The designs that some split lacks."""
    spread = snapshot.items.values("design").annotate(splits=Count("split", distinct=True))
    return {row["design"] for row in spread if row["splits"] < len(Split)}


def items(snapshot: Snapshot) -> Iterator[SnapshotItem]:
    """With scan, source and design loaded, a few hundred at a time."""
    loaded = SnapshotItem.objects.select_related("scan__source", "design").order_by("pk")
    for ids in batched(list(snapshot.items.order_by("pk").values_list("pk", flat=True)), 200):
        yield from loaded.filter(pk__in=ids).prefetch_related("scan__source__names")
