"""What people say of a scan beside its label: corners, flags, tags, a note, issuer and year."""

from typing import Any

from django.db import transaction

from idcurate.core.errors import UsageError
from labeler import suggestions
from labeler.access import Seat
from labeler.datasets import start_job
from labeler.labels import check_version, is_trial
from labeler.models import Document, Scan

FIELDS = ("corners", "marked_unframed", "for_testing", "is_odd", "note")
HINTS = ("issuer", "year")


@transaction.atomic
def edit(seat: Seat, scan_id: int, changes: dict[str, Any], version: int | None) -> None:
    """Repeating an edit changes nothing, and is no conflict."""
    seat.require_unarchived()
    scan = Scan.objects.select_for_update().get(pk=scan_id)
    document = scan.document or Document(dataset=seat.dataset)
    now = {name: getattr(scan, name) for name in FIELDS} | {
        name: getattr(document, name) for name in HINTS
    }
    now["tags"] = sorted(scan.tags.values_list("name", flat=True))
    changes = {name: value for name, value in changes.items() if value != now[name]}
    if not changes or is_trial(seat, scan):  # a gold scan stays as the reviewer left it
        return
    check_version(seat, scan, version)
    if "tags" in changes:
        tags = seat.dataset.tags.filter(name__in=changes["tags"])
        if unknown := set(changes["tags"]) - {tag.name for tag in tags}:
            raise UsageError(f"The dataset has no tag '{min(unknown)}'.")
        scan.tags.set(tags)
    for name, value in changes.items():
        if name != "tags":
            setattr(document if name in HINTS else scan, name, value)
    if changes.keys() & HINTS:
        document.save()
        scan.document = document
    scan.version += 1
    scan.save(update_fields=[*FIELDS, "document", "version"])
    if changes.keys() & {*HINTS, "corners"}:
        suggestions.forget(document.scans.all() if document.pk else Scan.objects.filter(pk=scan.pk))
        start_job("suggest", seat.dataset)


def set_gold(scan: Scan, is_gold: bool) -> None:
    labelled = Scan.objects.filter(pk=scan.pk, label__checked=True)
    if not labelled.update(is_gold=is_gold) and is_gold:
        raise UsageError("Only a scan with a checked label can be a gold scan.")
