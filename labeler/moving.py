"""Move scans to another dataset, with their labels and history."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from idcurate.core import files, gates, jobs
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.models import Job
from idcurate.core.progress import Progress
from labeler.access import Seat
from labeler.automatic import withdraw_automatic
from labeler.datasets import start_job
from labeler.models import Dataset, Document, Move, Placement, Scan, Source, SourceName, Zone
from labeler.models.scans import AS_IMPORTED
from labeler.promotion import demote
from labeler.suggestions import UNANSWERED


def start_moving(seat: Seat, scans: QuerySet[Scan], target: Dataset) -> Job:
    _require_no_hold(seat.dataset)
    if target == seat.dataset:
        raise UsageError("The scans are in that dataset already.")
    ids = list(scans.order_by("pk").values_list("pk", flat=True))
    move = Move.objects.create(origin=seat.dataset, target=target, scans=ids)
    title = f"Move scans: {seat.dataset} to {target}"
    return jobs.start("move_scans", title, seat.user, move_id=move.pk)


def move_scans(progress: Progress, move_id: int) -> dict[str, int]:
    """A scan that the other dataset has already stays where it is, so that no label is lost.

    So does one that was ever labelled with a design that only its dataset knows.
    """
    move = Move.objects.get(pk=move_id)
    for dataset in (move.origin, move.target):
        gates.enter(dataset.pk)
    _require_no_hold(Dataset.objects.get(pk=move.origin_id))
    counts = {"moved": 0, "already_there": 0, "private_design": 0}
    documents: dict[int, Document] = {}
    for scan_id in progress.track("Moving scans", move.scans, len(move.scans)):
        scan = move.origin.scans.filter(pk=scan_id).select_related("source", "document").first()
        if scan and scan.history.filter(origin__private_to__isnull=False).exists():
            counts["private_design"] += 1
        elif scan:
            counts["moved" if _move(scan, move.target, documents) else "already_there"] += 1
    start_job("suggest", move.target)
    return counts


def _require_no_hold(origin: Dataset) -> None:
    """Elsewhere its scans could be erased."""
    if origin.legal_hold:
        raise StoppedError(f"{origin} is under a legal hold, so its scans stay in it.")


def _move(scan: Scan, target: Dataset, documents: dict[int, Document]) -> bool:
    old, cache = scan.source, scan.stored.cache
    twins = target.scans.filter(source__sha256=old.sha256, page=scan.page)
    if any(None in (twin.box, scan.box) or twin.box == scan.box for twin in twins):
        return False
    content = old.file.rpartition("/")[2]
    there = target.sources.filter(sha256=old.sha256)
    if there.exclude(AS_IMPORTED).exclude(file__endswith=content).exists():
        return False  # its copy has lost pages to an erasure, perhaps this one
    kept = there.values_list("file", flat=True).first()
    copy = kept or files.write_once(f"{target.folder}/sources", content, files.read(old.file))
    with transaction.atomic():
        demote(scan)
        scan.piles.clear()
        if scan.label and not scan.label.checked:  # it comes from the first dataset's models
            withdraw_automatic(scan.dataset, [scan.pk])
        source = target.sources.get_or_create(
            sha256=old.sha256, defaults={"file": copy, "imported": old.imported}
        )[0]
        names = [SourceName(source=source, name=each.name) for each in old.names.order_by("pk")]
        SourceName.objects.bulk_create(names, ignore_conflicts=True)
        scan.tags.set(
            target.tags.get_or_create(name=tag.name, defaults={"keeps_out": tag.keeps_out})[0]
            for tag in scan.tags.all()
        )
        scan.history.filter(shown__private_to__isnull=False).update(shown=None)
        scan.history.exclude(dataset=None).update(dataset=target)
        scan.suggestions.all().delete()  # they come from the first dataset's models
        for own in (Zone, Placement):  # each dataset has its fields, and its choice of what to keep
            own.objects.filter(scan=scan).delete()
        scan.texts.filter(checked=False).delete()
        Scan.objects.filter(pk=scan.pk).update(
            dataset=target,
            source=source,
            document=scan.document and _counterpart(scan.document, target, documents),
            is_gold=False,
            leased_to=None,
            lease_ends=None,
            **UNANSWERED,
        )
        # Its key may name the holder, and no erasure would look for it here.
        Document.objects.filter(pk=scan.document_id or 0, scans=None).delete()
        emptied = Source.objects.filter(pk=old.pk, scans=None).delete()[0]
    files.delete_with_caches(cache)
    # Files that differed only in erased pages have become one.
    is_shared = content != old.sha256 and scan.dataset.sources.filter(file=old.file).exists()
    if emptied and not is_shared:
        default_storage.delete(old.file)
    return True


def _counterpart(document: Document, target: Dataset, made: dict[int, Document]) -> Document:
    """A new one: the same key in the other dataset may be another holder's."""
    if document.pk not in made:
        made[document.pk] = target.documents.create(issuer=document.issuer, year=document.year)
    return made[document.pk]
