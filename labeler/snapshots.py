"""Take, find, count and delete snapshots: a dataset's labels, frozen with a split for each scan."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, RestrictedError

from idcurate.core import hooks, locks
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.freezing import freeze, labelled_scans
from labeler.groups import kin
from labeler.models import Dataset, Scan, Snapshot, SnapshotItem, Split
from labeler.models.snapshots import DEFAULT_SHARES
from labeler.splits import SPLITS

TOO_FEW = "too_few"
LARGEST_SEED = 2**31 - 1


def checked_scans(dataset: Dataset) -> QuerySet[Scan]:
    """Those to train on and export."""
    return labelled_scans(dataset, automatic=False).filter(design__isnull=False)


def take(
    dataset: Dataset,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    name: str = "",
    shares: Sequence[int] | None = None,
    automatic: bool = False,
) -> Snapshot:
    """Without a name, the latest one serves again if a new one would be the same.

    `shares` are those of the latest unless given.
    """
    progress = progress or Progress()
    check(dataset, name, seed, shares)
    for hook in hooks.before_snapshot:
        hook(progress, dataset.pk, automatic)
    with locks.exclusively(f"snapshots-{dataset.pk}"):
        check(dataset, name, seed, shares)  # another may have taken the name meanwhile
        latest = taken(dataset).order_by("pk").last()
        dataset.snapshots.filter(complete=False).delete()
        shares = list(shares or (latest.shares if latest else DEFAULT_SHARES))
        settings: dict[str, Any] = {"seed": seed, "shares": shares, "automatic": automatic}
        snapshot = dataset.snapshots.create(name=name or _unused_name(dataset), **settings)
        freeze(progress, snapshot)
        if latest and not name and _repeats(snapshot, latest):
            snapshot.delete()
            return latest
        snapshot.counts = totals(class_sizes(snapshot.items))
        if automatic:
            by_model = snapshot.entries.filter(given_by=SnapshotItem.GivenBy.MODEL)
            snapshot.counts["automatic"] = by_model.count()
        snapshot.complete = True
        snapshot.save()
    return snapshot


def take_job(progress: Progress, dataset_id: int, **options: Any) -> dict[str, int]:
    snapshot = take(Dataset.objects.get(pk=dataset_id), progress=progress, **options)
    return {"snapshot": snapshot.pk, **snapshot.counts}


def check(dataset: Dataset, name: str, seed: int, shares: Sequence[int] | None) -> None:
    if name and not re.fullmatch(r"\w([\w .-]{0,78}\w)?", name):
        raise UsageError(
            "A snapshot's name has up to 80 letters, digits and underscores, "
            "with spaces, dots or hyphens between."
        )
    if taken(dataset).filter(name=name).exists():
        raise UsageError(f"There is a snapshot '{name}' already, and snapshots never change.")
    if not 0 <= seed <= LARGEST_SEED:
        raise UsageError(f"A seed is a whole number from 0 to {LARGEST_SEED:,}.")
    if shares is not None and (len(shares) != len(SPLITS) or sum(shares) != 100 or min(shares) < 1):
        raise UsageError(
            "Give three shares, for train, validation and test, of at least 1 and adding up to 100."
        )


def taken(dataset: Dataset) -> QuerySet[Snapshot]:
    return dataset.snapshots.filter(complete=True)


def named(dataset: Dataset, name: str) -> Snapshot:
    if snapshot := taken(dataset).filter(name=name).first():
        return snapshot
    latest = ", ".join(taken(dataset).order_by("-pk").values_list("name", flat=True)[:10])
    raise UsageError(f"{dataset} has no snapshot '{name}'. The latest: {latest or 'none yet'}.")


def delete(snapshot: Snapshot) -> None:
    """Its scans keep their splits."""
    others = Snapshot.objects.filter(
        dataset=snapshot.dataset_id, pk__gte=OuterRef("since"), pk__lt=OuterRef("until")
    )
    # Items that have not ended are what the next snapshot starts from.
    unused = snapshot.entries.exclude(until=None).exclude(Exists(others))
    try:
        with transaction.atomic():
            snapshot.delete()
            unused.delete()
    except RestrictedError as error:
        kind = next(iter(error.restricted_objects))._meta.verbose_name
        raise ConflictError(f"It cannot be deleted before the {kind} made from it.") from error


def class_sizes(items: QuerySet[SnapshotItem]) -> dict[str, Counter[str]]:
    """For each label, in order, its scans in each split."""
    sizes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, split, scans in sorted(items.values_list("label", "split").annotate(Count("pk"))):
        sizes[label][split] = scans
    return dict(sizes)


def too_few(sizes: Mapping[str, Counter[str]]) -> list[str]:
    """The classes that some split lacks."""
    return [label for label, by_split in sizes.items() if len(by_split) < len(SPLITS)]


def totals(sizes: Mapping[str, Counter[str]]) -> dict[str, int]:
    small = set(too_few(sizes))
    whole = [by_split for label, by_split in sizes.items() if label not in small]
    return {
        "classes": len(whole),
        **{split: sum(by_split[split] for by_split in whole) for split in SPLITS},
        TOO_FEW: sum(sizes[label].total() for label in small),
    }


def items(snapshot: Snapshot) -> Iterator[SnapshotItem]:
    """With scan, source and design loaded, a few hundred at a time."""
    loaded = SnapshotItem.objects.select_related("scan__source", "design").order_by("scan")
    for ids in batched(list(snapshot.items.order_by("scan").values_list("pk", flat=True)), 200):
        yield from loaded.filter(pk__in=ids)


def seen_in(snapshot: Snapshot, splits: Iterable[str] = (Split.TRAIN,)) -> set[int]:
    """The scans that a model made from it is not to be scored on, whatever their split is now.

    They are those it learned from, and all that is known by now to show the same documents.
    """
    seen = set(snapshot.entries.filter(split__in=splits).values_list("scan", flat=True))
    groups = kin(snapshot.dataset)
    touched = {groups[scan] for scan in seen & groups.keys()}
    return seen | {scan for scan, group in groups.items() if group in touched}


def _repeats(snapshot: Snapshot, latest: Snapshot) -> bool:
    settings = [(each.seed, each.shares, each.automatic) for each in (snapshot, latest)]
    return settings[0] == settings[1] and not (
        snapshot.entries.exclude(latest.span).exists()
        or latest.entries.exclude(snapshot.span).exists()
    )


def _unused_name(dataset: Dataset) -> str:
    names = dataset.snapshots.filter(name__regex=r"^snapshot-[0-9]{1,9}$").values_list("name")
    return f"snapshot-{max((int(name.partition('-')[2]) for [name] in names), default=0) + 1}"
