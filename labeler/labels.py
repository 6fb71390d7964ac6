"""Record decisions on scans."""

from dataclasses import dataclass

from django.db import transaction

from idcurate.core.errors import ConflictError
from idcurate.core.models import User
from idcurate.core.text import same_key
from labeler.models import Label, Scan
from labeler.promotion import demote
from prado import catalog


@dataclass(frozen=True)
class Decision:
    kind: str
    design_id: int | None = None
    side: str = ""

    @classmethod
    def parse(cls, label: str, side: str = "") -> "Decision":
        """From a design's code, `noprado` or `nodocument`."""
        if same_key(label) in (Label.Kind.UNLISTED, Label.Kind.NO_DOCUMENT):
            return cls(same_key(label), None, side)
        return cls(Label.Kind.DESIGN, catalog.named(label).resolved().pk, side)


@transaction.atomic
def set_label(
    scan_id: int, decision: Decision, user: User | None, version: int | None = None
) -> Scan:
    """Repeating a decision changes nothing. Without a user, the label is an imported one."""
    scan = Scan.objects.select_for_update(of=["self"]).select_related("label").get(pk=scan_id)
    old = scan.label
    agrees = old and old.checked and Decision(old.kind, old.design_id, old.side) == decision
    if old and agrees and (user is None or old.user_id == user.pk):
        return scan
    if old and old.user_id and user is None:
        raise ConflictError(f"It keeps the label '{old}' that a person gave it here.")
    if version is not None and version != scan.version:
        change = f"labelled '{old}'" if old else "changed"
        raise ConflictError(f"The scan was {change} after you loaded it.")
    if not agrees:
        demote(scan)
    scan.label = Label.objects.create(
        scan=scan,
        user=user,
        origin_id=decision.design_id,
        shown_id=scan.suggested_id if user else None,
        **vars(decision),
    )
    scan.version += 1
    scan.leased_to = scan.lease_ends = None
    scan.save(update_fields=["label", "version", "leased_to", "lease_ends"])
    return scan


def follow_merge(origins: list[int], design_id: int) -> None:
    Label.objects.filter(origin__in=origins).update(design=design_id)
