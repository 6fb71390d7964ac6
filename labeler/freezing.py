"""Write a snapshot's items: only those that differ from the snapshot before."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db import connection, transaction
from django.db.models import Case, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, NullIf

from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.groups import kin
from labeler.models import Dataset, Scan, Snapshot, SnapshotItem, State
from labeler.splits import Member, assign_splits

# Scans in one write transaction, and ids in one query.
BATCH = 500
GivenBy = SnapshotItem.GivenBy

# An item's columns, as a scan gives them. JSON stays text, since it is only compared and copied.
FROZEN = {
    "design": "design",
    "label": Coalesce("design__code", NullIf("label__family", Value("")), "label__kind"),
    "side": "label__side",
    "given_by": Case(
        When(label__checked=False, then=Value(GivenBy.MODEL.value)),
        When(label__user=None, then=Value(GivenBy.IMPORT.value)),
        default=Value(GivenBy.PERSON.value),
    ),
    "quad": Case(
        When(marked_unframed=False, then=Cast(Coalesce("corners", "found_quad"), TextField()))
    ),
    "metadata": Cast("metadata", TextField()),
}
COLUMNS = ["scan", *FROZEN, "group", "split"]
Values = tuple[Any, ...]


def labelled_scans(dataset: Dataset, automatic: bool) -> QuerySet[Scan]:
    return dataset.scans.filter(state__in=_states(automatic)).exclude(tags__keeps_out=True)


def _states(automatic: bool) -> list[str]:
    return [State.LABELLED.value, *[State.AUTOMATIC.value] * automatic]


def freeze(progress: Progress, snapshot: Snapshot) -> None:
    """It may be cut short: the next one starts from what it left."""
    dataset = snapshot.dataset
    labelled = labelled_scans(dataset, snapshot.automatic)
    progress.update("Dealing the splits", 0, None)
    places = _deal(snapshot, labelled)
    states = _states(snapshot.automatic)
    current = SnapshotItem.objects.filter(dataset=dataset, until=None)
    gone = [pk for pk, scan in current.values_list("pk", "scan").iterator() if scan not in places]
    for ids in batched(gone, BATCH):
        _replace(snapshot, ids, [])

    as_text = [
        Cast(name, TextField()) if name in ("quad", "metadata") else name for name in COLUMNS
    ]
    # By id alone: told of the dataset too, SQLite may read all of its scans for each batch.
    scans = Scan.objects.values_list("pk", *FROZEN.values(), "dataset", "state")
    for ids in batched(progress.track("Taking a snapshot", sorted(places), len(places)), BATCH):
        rows = {
            (scan, design, *rest, places[scan][0], places[scan][1] if design else "")
            for scan, design, *rest, dataset_id, state in scans.filter(pk__in=ids)
            # Since the deal, a scan may have been moved, lost its label or got its first design.
            if dataset_id == dataset.pk and state in states and (places[scan][1] or not design)
        }
        held = current.filter(scan__gte=ids[0], scan__lte=ids[-1]).values_list(*as_text, "pk")
        before = {row[:-1]: row[-1] for row in held}
        if rows != before.keys():
            ended = [pk for row, pk in before.items() if row not in rows]
            _replace(snapshot, ended, sorted(rows - before.keys()))


def _deal(snapshot: Snapshot, labelled: QuerySet[Scan]) -> dict[int, tuple[int, str]]:
    """The group and split of each labelled scan. The scans remember their splits."""
    dataset = snapshot.dataset
    groups = _lowest_ids(kin(dataset))
    columns = ("pk", "design", "split", "for_testing", "state")
    members = {
        scan: Member(scan, design, groups.get(scan, scan), split, flag, state == State.AUTOMATIC)
        for scan, design, split, flag, state in labelled.values_list(*columns).iterator()
    }
    # An excluded duplicate that was trained on, or a flagged verso with no label, binds its group.
    bystanders = [
        Member(scan, None, groups[scan], split, for_testing)
        for scan, split, for_testing in dataset.scans.exclude(split="", for_testing=False)
        .values_list("pk", "split", "for_testing")
        .iterator()
        if scan in groups and scan not in members
    ]
    everyone = [*members.values(), *bystanders]
    splits = assign_splits(everyone, snapshot.seed, snapshot.shares)
    moved = defaultdict(list)
    for each in everyone:
        if each.split != splits.get(each.group, ""):
            moved[splits[each.group]].append(each.scan)
    for split, scans in moved.items():
        for ids in batched(sorted(scans), BATCH):
            with transaction.atomic():
                Scan.objects.filter(pk__in=ids).update(split=split)
    return {scan: (each.group, splits.get(each.group, "")) for scan, each in members.items()}


def _lowest_ids(groups: Mapping[int, int]) -> dict[int, int]:
    """The same groups, under ids that stay the same from one snapshot to the next."""
    lowest: dict[int, int] = {}
    return {scan: lowest.setdefault(groups[scan], scan) for scan in sorted(groups)}


@transaction.atomic
def _replace(snapshot: Snapshot, ended: list[int], rows: list[Values]) -> None:
    SnapshotItem.objects.filter(pk__in=ended).update(until=snapshot.pk)
    # A scan erased a moment ago must not get an item that no tombstone will replace.
    existing = set(
        Scan.objects.filter(pk__in=[row[0] for row in rows]).values_list("pk", flat=True)
    )
    # Plain SQL, since `bulk_create` spends most of its time on making and taking apart objects.
    options, quote = SnapshotItem._meta, connection.ops.quote_name
    columns = {field.name: quote(str(field.column)) for field in options.fields}
    names = [columns[name] for name in ("dataset", "since", "erased", *COLUMNS)]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(options.db_table)} ({', '.join(names)}) "
            f"VALUES ({', '.join(['%s'] * len(names))})",
            [(snapshot.dataset_id, snapshot.pk, False, *row) for row in rows if row[0] in existing],
        )
