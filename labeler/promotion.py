"""Turn a checked scan into a further reference of its design, by default for its dataset only."""

import hashlib

from django.core.exceptions import PermissionDenied
from django.db import transaction

from idcurate.core import files
from idcurate.core.errors import ConflictError, UsageError
from idcurate.core.geometry import flat_view
from idcurate.core.pictures import encode_jpeg
from labeler.access import Seat
from labeler.datasets import start_job
from labeler.models import Scan
from prado import editing
from prado.models import REFERENCE_SIDE, Reference


def promote(scan: Scan) -> None:
    label = scan.label
    if scan.promoted_to_id:
        return
    if not (label and label.checked and label.origin_id):
        raise UsageError("Only a scan with a checked design can become a reference.")
    if scan.quad is None:
        raise UsageError("This scan's corners were not found, so it cannot be straightened.")
    data = encode_jpeg(flat_view(scan.stored.picture(), scan.quad, REFERENCE_SIDE), quality=95)
    name = f"{scan.stored.cache}.reference"
    files.write(name, data)
    with transaction.atomic():
        reference = Reference.objects.create(
            origin_id=label.origin_id,
            side=label.side,
            sha256=hashlib.sha256(data).hexdigest(),
            file=name,
            private_to=scan.dataset_id,
        )
        unchanged = Scan.objects.filter(pk=scan.pk, version=scan.version, promoted_to=None)
        if not unchanged.update(promoted_to=reference):
            raise ConflictError("The scan was changed after you loaded it.")
    start_job("suggest", scan.dataset)


def set_shared(seat: Seat, scan: Scan, shared: bool) -> None:
    """Let every dataset use the scan's reference, and every user see it; or take that back."""
    if not (seat.is_admin and seat.user.is_staff):
        raise PermissionDenied("Only staff who administer the dataset may share its scans.")
    if scan.promoted_to:
        (editing.share if shared else editing.stop_sharing)(scan.promoted_to)
    elif shared:
        raise UsageError("Only a scan that is used as a reference can be shared.")


def demote(scan: Scan) -> None:
    if reference := scan.promoted_to:
        editing.stop_sharing(reference)
        reference.delete()
        scan.promoted_to = None
        transaction.on_commit(lambda: files.delete_with_caches(reference.file))
        start_job("suggest", scan.dataset)
