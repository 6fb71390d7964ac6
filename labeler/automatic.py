"""Give and withdraw automatic labels in bulk.

A scan keeps its version and its lease, so whoever has it on screen saves without a conflict.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db.models import Exists, OuterRef

from idcurate.core.database import expendable
from idcurate.core.parallel import batched
from idcurate.core.prepared import insert
from labeler.labels import Decision
from labeler.models import Dataset, Label, Scan, State
from labeler.resolution import newest_row, uncancelled
from prado.models import Design

IN_A_TRANSACTION = 200
OUTCOMES = ("labelled", "withdrawn", "unchanged", "left_alone")


def label_automatically(
    dataset: Dataset, decisions: Mapping[int, Decision | None]
) -> dict[str, int]:
    """By scan id; None withdraws an automatic label. Returns a count for each of `OUTCOMES`.

    Scans with a checked label or anybody's opinion are left alone, as are those of other datasets.
    Excluded scans, and those that a person marked as odd, can only lose their automatic label.
    """
    merged = Design.objects.exclude(merged_into=None).select_related("merged_into")
    targets: dict[int | None, int] = {design.pk: design.resolved().pk for design in merged}
    counts = Counter(dict.fromkeys(OUTCOMES, 0))
    for ids in batched(sorted(decisions), IN_A_TRANSACTION):
        with expendable():
            counts.update(_write(dataset, {pk: decisions[pk] for pk in ids}, targets))
    return dict(counts)


def withdraw_automatic(dataset: Dataset, scan_ids: Iterable[int] | None = None) -> int:
    """From these scans, or from the whole dataset. Returns how many had such a label."""
    if scan_ids is None:
        scan_ids = dataset.scans.filter(label__checked=False).values_list("pk", flat=True)
    return label_automatically(dataset, dict.fromkeys(scan_ids))["withdrawn"]


def _write(
    dataset: Dataset, decisions: Mapping[int, Decision | None], targets: Mapping[int | None, int]
) -> dict[str, int]:
    answered = uncancelled().filter(scan=OuterRef("pk"), checked=True, is_trial=False)
    unanswered = Scan.objects.select_for_update(of=["self"]).filter(
        ~Exists(answered), pk__in=decisions
    )
    columns = ("label", "label__kind", "label__origin", "label__family", "label__side")
    given, withdrawn, unchanged = [], [], 0
    for pk, dataset_id, state, is_odd, held_id, *held in unanswered.values_list(
        "pk", "dataset", "state", "is_odd", *columns
    ):
        if dataset_id != dataset.pk:
            continue
        decision = decisions[pk]
        row = {"scan_id": pk, "before_id": held_id, "checked": False}
        if decision == (Decision(*held) if held_id else None):
            unchanged += 1
        elif decision is None:
            withdrawn.append(Label(kind=Label.Kind.UNDO, cancels_id=held_id, **row))
        elif not (is_odd or state == State.EXCLUDED):
            origin = decision.design_id
            fields = vars(decision) | {"design_id": targets.get(origin, origin)}
            given.append(Label(origin_id=origin, **fields, **row))
    insert(given + withdrawn)
    if given:
        Scan.objects.filter(pk__in=[row.scan_id for row in given]).update(
            state=State.AUTOMATIC,
            label=newest_row("pk"),
            design=newest_row("design"),
            opinions_wanted=1,
        )
    if withdrawn:
        emptied = Scan.objects.filter(pk__in=[row.scan_id for row in withdrawn])
        emptied.update(label=None, design=None)
        emptied.exclude(state=State.EXCLUDED).update(state=State.OPEN)
    done = [len(given), len(withdrawn), unchanged]
    return dict(zip(OUTCOMES, [*done, len(decisions) - sum(done)], strict=True))
