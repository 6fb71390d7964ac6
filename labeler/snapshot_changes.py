"""What differs between two snapshots of a dataset."""

from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery

from labeler.models import Snapshot, SnapshotItem, SourceName

KINDS = ["added", "removed", "relabelled", "moved"]
MOST_SWAPS = 50
Line = dict[str, Any]


def changes(old: Snapshot, new: Snapshot, kind: str) -> QuerySet[Any]:
    """Label, side and split as in `old` (`was_label`...) and in `new` (`now_label`...), or None.

    A relabelled scan has another label or side, and a moved one another split.
    """
    here, there = (old, new) if kind == "removed" else (new, old)
    # Items that both share are the same, so only the others are looked at.
    own = here.entries.exclude(there.span)
    twin = SnapshotItem.objects.filter(there.span, dataset=there.dataset_id, scan=OuterRef("scan"))
    mine, theirs = ("was_", "now_") if kind == "removed" else ("now_", "was_")
    both = own.annotate(
        **{f"{mine}{name}": F(name) for name in ("label", "side", "split")},
        **{f"{theirs}{name}": Subquery(twin.values(name)) for name in ("label", "side", "split")},
    )
    alike = twin.filter(label=OuterRef("label"), side=OuterRef("side"))
    elsewhere = twin.exclude(split=OuterRef("split")).exclude(split="")
    conditions = {
        "added": Q(~Exists(twin)),
        "removed": Q(~Exists(twin)),
        "relabelled": Q(Exists(twin), ~Exists(alike)),
        "moved": Q(Exists(elsewhere)) & ~Q(split=""),
    }
    names = SourceName.objects.filter(source__scans=OuterRef("scan")).order_by("pk")
    found: QuerySet[Any] = both.filter(conditions[kind]).values(
        *("scan", "was_label", "was_side", "was_split", "now_label", "now_side", "now_split"),
        file=Subquery(names.values("name")[:1]),
    )
    return found


def counts(old: Snapshot, new: Snapshot) -> dict[str, int]:
    return {kind: changes(old, new, kind).count() for kind in KINDS}


def swaps(old: Snapshot, new: Snapshot) -> list[Line]:
    """The commonest changes from one label to another."""
    pairs = changes(old, new, "relabelled").values("was_label", "now_label")
    counted = pairs.annotate(scans=Count("pk")).order_by("-scans", "was_label", "now_label")
    return [dict(row) for row in counted[:MOST_SWAPS]]
