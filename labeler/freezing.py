"""Write a snapshot's items: only those that differ from the snapshot before."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models import Case, QuerySet, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, NullIf

from idcurate.core.database import expendable
from idcurate.core.memory import rarely_collecting
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.groups import kin
from labeler.models import Dataset, Scan, Snapshot, SnapshotItem, State
from labeler.splits import Member, assign_splits

# Scans in one write transaction.
BATCH = 900
GivenBy = SnapshotItem.GivenBy

# An item's columns, as a scan gives them. JSON stays text, since it is only compared and copied.
FROZEN: dict[str, Any] = {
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


@rarely_collecting()
def freeze(progress: Progress, snapshot: Snapshot) -> None:
    """It may be cut short: the next one starts from what it left."""
    progress.update("Dealing the splits", 0, None)
    groups, splits, moved = _deal(snapshot)
    current = SnapshotItem.objects.filter(dataset=snapshot.dataset_id, until=None)
    gone = [pk for pk, scan in current.values_list("pk", "scan").iterator() if scan not in groups]
    for ids in batched(gone, BATCH):
        _store(snapshot, ids, [], {})

    as_text = [Cast(c, TextField()) if c in ("quad", "metadata") else c for c in COLUMNS]
    # By id alone: told of the dataset too, SQLite may read all of its scans for each batch.
    scans = Scan.objects.values_list("pk", *FROZEN.values(), "dataset", "state")
    own, states = snapshot.dataset_id, _states(snapshot.automatic)
    touched = sorted(groups.keys() | moved.keys())
    for number, ids in enumerate(batched(touched, BATCH)):
        progress.update("Taking a snapshot", number * BATCH, len(touched))
        rows = {
            (scan, design, *rest, groups[scan], splits[groups[scan]] if design else "")
            for scan, design, *rest, dataset, state in scans.filter(pk__range=(ids[0], ids[-1]))
            # Since the deal, a scan may have been moved, lost its label or got its first design.
            if scan in groups
            and dataset == own
            and state in states
            and (groups[scan] in splits or not design)
        }
        held = current.filter(scan__gte=ids[0], scan__lte=ids[-1]).values_list(*as_text, "pk")
        before = {row[:-1]: row[-1] for row in held}
        moves = {scan: moved[scan] for scan in ids if scan in moved}
        if moves or rows != before.keys():
            ended = [pk for row, pk in before.items() if row not in rows]
            _store(snapshot, ended, sorted(rows - before.keys(), key=itemgetter(0)), moves)


def _deal(snapshot: Snapshot) -> tuple[dict[int, int], dict[int, str], dict[int, str]]:
    """Each labelled scan's group, each group's split, and the scans whose split changes."""
    dataset, states = snapshot.dataset, _states(snapshot.automatic)
    related = _lowest_ids(kin(dataset))
    kept_out = set(dataset.tags.filter(keeps_out=True).values_list("scan", flat=True))
    listed = dataset.scans.values_list("pk", "design", "split", "for_testing", "state")
    groups, members, automatic = {}, [], State.AUTOMATIC.value
    for scan, design, split, for_testing, state in listed.iterator():
        if state in states and scan not in kept_out:
            groups[scan] = group = related.get(scan, scan)
            members.append(Member(scan, design, group, split, for_testing, state == automatic))
        elif scan in related and (split or for_testing):
            # Such as an excluded duplicate that was trained on, or a flagged verso with no label.
            members.append(Member(scan, None, related[scan], split, for_testing))
    splits = assign_splits(members, snapshot.seed, snapshot.shares)
    moved = {m.scan: splits[m.group] for m in members if m.split != splits.get(m.group, "")}
    return groups, splits, moved


def _lowest_ids(groups: Mapping[int, int]) -> dict[int, int]:
    """The same groups, under ids that stay the same from one snapshot to the next."""
    lowest: dict[int, int] = {}
    return {scan: lowest.setdefault(groups[scan], scan) for scan in sorted(groups)}


def _store(
    snapshot: Snapshot, ended: list[int], rows: list[Values], moves: Mapping[int, str]
) -> None:
    """End some items, add `rows`, which are in order, and have scans remember their new splits."""
    options, quote = SnapshotItem._meta, connection.ops.quote_name
    columns = {field.name: quote(str(field.column)) for field in options.fields}
    names = [columns[name] for name in ("dataset", "since", "erased", *COLUMNS)]
    shared = (snapshot.dataset_id, snapshot.pk, False)
    with expendable(), connection.cursor() as cursor:  # completing the snapshot waits for the disk
        SnapshotItem.objects.filter(pk__in=ended).update(until=snapshot.pk)
        # A scan erased a moment ago must not get an item that no tombstone will replace.
        span = (rows[0][0], rows[-1][0]) if rows else (0, 0)
        existing = set(Scan.objects.filter(pk__range=span).values_list("pk", flat=True))
        # Plain SQL, which is several times as fast as `bulk_create` and `bulk_update`.
        cursor.executemany(
            f"INSERT INTO {quote(options.db_table)} ({', '.join(names)}) "
            f"VALUES ({', '.join(['%s'] * len(names))})",
            [shared + row for row in rows if row[0] in existing],
        )
        cursor.executemany(
            f"UPDATE {quote(Scan._meta.db_table)} SET split = %s WHERE id = %s",
            [(split, scan) for scan, split in moves.items()],
        )
