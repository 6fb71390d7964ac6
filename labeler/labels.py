"""Record decisions on scans."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from idcurate.core.database import writing
from idcurate.core.errors import ConflictError
from idcurate.core.prepared import insert, prepared
from idcurate.core.text import same_key
from labeler.access import Seat
from labeler.models import Label, Scan, State
from labeler.models.scans import scans_by_id
from labeler.resolution import History, histories, settle, standing
from prado import catalog

# The columns of a scan that its new label depends on.
DECIDING = ("pk", "dataset_id", "version", "state", "label_id", "is_gold", "promoted_to_id")


@dataclass(frozen=True)
class Decision:
    kind: str
    design_id: int | None = None
    family: str = ""
    side: str = ""

    @classmethod
    def parse(cls, label: str, side: str = "", dataset_id: int | None = None) -> "Decision":
        """From a design's code, `noprado`, `nodocument`, or issuer and category such as FRA-A."""
        if same_key(label) in (Label.Kind.UNLISTED, Label.Kind.NO_DOCUMENT):
            return cls(same_key(label), side=side)
        if design := catalog.find_design(label, dataset_id):
            return cls(Label.Kind.DESIGN, design.resolved().pk, side=side)
        issuer, _, category = label.strip().upper().rpartition("-")
        family = catalog.designs_for(dataset_id).filter(issuer=issuer, category=category)
        if issuer and len(category) == 1 and family.exists():
            return cls(Label.Kind.FAMILY, family=f"{issuer}-{category}", side=side)
        raise catalog.missing(label)

    @property
    def verdict(self) -> tuple[str, int | None, str]:
        return self.kind, self.design_id, self.family

    def repeats(self, label: Label) -> bool:
        return label.checked and (label.verdict, label.side) == (self.verdict, self.side)

    def as_row(self, scan: Scan, **more: object) -> Label:
        return Label(
            scan_id=scan.pk, before_id=scan.label_id, origin_id=self.design_id, **vars(self), **more
        )


class Vote(NamedTuple):
    decision: Decision
    # The scan's version, and its suggested design, as the person saw them. None: as they are now.
    version: int | None = None
    shown_id: int | None = None


def record(seat: Seat, votes: Mapping[int, Vote], step: str = "") -> dict[int, str]:
    """Store one key press's votes, by scan id. Returns why any were refused.

    Repeating a step, or with no step one's own decision, changes nothing.
    """
    seat.require_unarchived()
    # Worked out before taking the write lock, and again in the rare case that a scan has changed.
    while True:
        scans = scans_by_id(list(votes))
        seen = {tuple(getattr(scan, column) for column in DECIDING) for scan in scans}
        ours = {scan.pk: scan for scan in scans if scan.dataset_id == seat.dataset.pk}
        past = histories(ours.values())
        rows, refused = _rows(seat, list(ours.values()), votes, past, step)
        with writing(beside_others=True):
            if set(_lock(list(votes))) == seen:
                insert(rows)
                for row in rows:
                    past[row.scan_id].append(row)
                settle([ours[row.scan_id] for row in rows], past)
                return refused


@transaction.atomic
def mark_odd(seat: Seat, scan_ids: list[int], step: str) -> None:
    unmarked = seat.listed_scans().filter(pk__in=scan_ids, is_odd=False)
    unmarked.update(is_odd=True, odd_step=f"{seat.user.pk} {step}")


@transaction.atomic
def import_label(scan: Scan, decision: Decision) -> None:
    """It corrects an earlier import, and never a person."""
    scan = Scan.objects.select_for_update().get(pk=scan.pk)
    history = histories([scan])[scan.pk]
    rows = standing(history)
    if rows and decision.repeats(rows[-1]):
        return
    if any(row.user_id for row in rows):
        raise ConflictError(f"It keeps the label '{rows[-1]}' that a person gave it here.")
    row = decision.as_row(scan)
    row.save()
    scan.opinions_wanted = 1
    settle([scan], {scan.pk: [*history, row]})


def check_version(seat: Seat, scan: Scan, version: int | None) -> None:
    if version not in (None, scan.version) and not is_blind(seat, scan):
        change = f"labelled '{scan.label}'" if scan.label else "changed"
        raise ConflictError(f"The scan was {change} after you loaded it.")


def is_trial(seat: Seat, scan: Scan) -> bool:
    return scan.is_gold and not seat.is_reviewer


def is_blind(seat: Seat, scan: Scan) -> bool:
    """Whether others' answers are hidden from this person, who then cannot overwrite them."""
    return is_trial(seat, scan) or (scan.opinions_wanted > 1 and scan.state == State.OPEN)


def follow_merge(origins: list[int], design_id: int) -> None:
    Label.objects.filter(origin__in=origins).update(design=design_id)
    Scan.objects.filter(label__origin__in=origins).update(design=design_id)


@prepared
def _lock(scan_ids: list[int]) -> QuerySet[Scan, tuple[Any, ...]]:
    scans = Scan.objects.select_for_update().filter(pk__in=scan_ids)
    return scans.order_by("pk").values_list(*DECIDING)  # in one order, or two could deadlock


def _rows(
    seat: Seat, scans: list[Scan], votes: Mapping[int, Vote], past: Mapping[int, History], step: str
) -> tuple[list[Label], dict[int, str]]:
    rows = []
    refused = dict.fromkeys(
        votes.keys() - {scan.pk for scan in scans}, "It is not in this dataset."
    )
    for scan in scans:
        vote, history = votes[scan.pk], past[scan.pk]
        try:
            if not _is_repeat(seat, scan, vote, history, step):
                rows.append(_row(seat, scan, vote, history, step))
        except ConflictError as error:
            refused[scan.pk] = str(error)
    return rows, refused


def _is_repeat(seat: Seat, scan: Scan, vote: Vote, history: History, step: str) -> bool:
    own = [row for row in history if row.user_id == seat.user.pk]
    if step:
        return any(row.step == step for row in own)
    if not own or not vote.decision.repeats(own[-1]):
        return False
    return (
        own[-1].is_trial
        or (own[-1] is history[-1] and not _is_ruling(seat, scan, history))
        or own[-1].pk == scan.label_id
    )


def _is_ruling(seat: Seat, scan: Scan, history: History) -> bool:
    """Whether this person's vote would be the last word."""
    ruled = any(row.is_ruling for row in standing(history))
    overlap_is_over = scan.opinions_wanted > 1 and scan.state != State.OPEN
    return seat.is_reviewer and (ruled or scan.is_gold or overlap_is_over)


def _row(seat: Seat, scan: Scan, vote: Vote, history: History, step: str) -> Label:
    check_version(seat, scan, vote.version)
    rows, trial, ruling = standing(history), is_trial(seat, scan), _is_ruling(seat, scan, history)
    if not (trial or ruling) and any(row.is_ruling for row in rows):
        raise ConflictError(f"A reviewer has decided on '{scan.label}'.")
    if not rows:
        # Checking an automatic label settles the scan, whatever its lot.
        scan.opinions_wanted = 2 if scan.lot < seat.dataset.overlap and not scan.label_id else 1
    shown_id = vote.shown_id or scan.suggested_id
    author = {"user_id": seat.user.pk, "dataset_id": seat.dataset.pk}
    return vote.decision.as_row(
        scan, **author, step=step, shown_id=shown_id, is_trial=trial, is_ruling=ruling
    )
