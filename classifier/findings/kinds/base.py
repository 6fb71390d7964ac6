"""What every kind of finding is: a way to find it, a fix, and a way to take the fix back."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from classifier.models.findings import Finding
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.progress import Progress
from labeler import groups, history, labels, selections
from labeler.access import Seat
from labeler.models import Dataset, Scan, State


@dataclass(frozen=True)
class Found:
    """The first of `scans` is the one that the fix keeps. Heavier findings come first."""

    scans: Sequence[int]
    reason: str
    weight: float = 0
    design: int | None = None
    side: str = ""
    # For each scan, the label that this is about.
    labels: Sequence[int] = ()


@dataclass
class Inspection:
    """One audit of a dataset whose suggestions, profiles and links are current."""

    progress: Progress
    dataset: Dataset
    left_out: list[str] = field(default_factory=list)

    @property
    def scans(self) -> QuerySet[Scan]:
        return self.dataset.scans.exclude(state=State.EXCLUDED)

    @cached_property
    def kin(self) -> dict[int, int]:
        return groups.kin(self.dataset)

    def leave_out(self, sentence: str) -> None:
        self.left_out.append(sentence)
        self.progress.log(sentence)


class Kind(ABC):
    name: str
    title: str
    # What the two buttons say. Without a fix, there is only the second.
    fixing = ""
    dismissing: str
    # Whether it matters to the fix which scan comes first.
    keeps_one = False

    @abstractmethod
    def find(self, inspection: Inspection) -> Iterable[Found]: ...

    def fix(self, seat: Seat, finding: Finding, scans: list[Scan]) -> Any:
        """Returns, as JSON, what `undo` will get as `finding.receipt`."""
        raise UsageError("This finding has no fix of its own. Label more scans, or dismiss it.")

    def undo(self, seat: Seat, finding: Finding) -> None:
        return

    def dismiss(self, finding: Finding, scans: list[Scan]) -> Any:
        """As `fix`, for `undismiss`."""
        return None

    def undismiss(self, finding: Finding) -> None:
        return


class Excluding(Kind):
    def fix(self, seat: Seat, finding: Finding, scans: list[Scan]) -> list[int]:
        ids = [scan.pk for scan in (scans[1:] if self.keeps_one else scans)]
        selections.exclude(Scan.objects.filter(pk__in=ids))
        return ids

    def undo(self, seat: Seat, finding: Finding) -> None:
        selections.restore(seat.dataset.scans.filter(pk__in=finding.receipt or []))


class Relabelling(Kind):
    def relabel(self, seat: Seat, decisions: dict[int, labels.Decision]) -> str:
        step = uuid.uuid4().hex
        votes = {scan: labels.Vote(decision) for scan, decision in decisions.items()}
        if refused := labels.record(seat, votes, step):
            raise ConflictError(next(iter(refused.values())))
        return step

    def undo(self, seat: Seat, finding: Finding) -> None:
        if not history.undo(seat, str(finding.receipt)):
            raise ConflictError("Only the person who gave a label can take it back.")
