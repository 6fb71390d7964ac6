"""Order an erasure, and carry it out. Each step may be repeated, so a killed one resumes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from django.db import transaction
from django.utils import timezone

from idcurate.core import audit, database, files, gates, hooks, hosts, jobs, locks, uploads
from idcurate.core.errors import StoppedError
from idcurate.core.models import Event, Job, Upload, User
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.erasure import copies, ledger, shared_files
from labeler.erasure.marks import Hit, Mark, hits, marks_of
from labeler.exports.downloads import remake_without_erased
from labeler.models import Dataset, Document, Erasure, Scan, SnapshotItem, Source
from labeler.models.datasets import folder_of
from labeler.promotion import demote
from labeler.safekeeping import inventory
from prado.editing import stop_sharing
from prado.models import Design, Reference

Reason = Erasure.Reason
CUT_OFF = "It was cut off, and going on could bring erased scans back. Upload the rest again."
COUNTS = ("scans", "files", "rewritten", "exports", "models")


def order(
    actor: User | Progress, ids: Iterable[int], reason: Reason, deletes: Dataset | None = None
) -> Erasure:
    marks = marks_of(ids)
    datasets = {mark.dataset for mark in marks} | ({deletes.pk} if deletes else set())
    held = set(Dataset.objects.filter(legal_hold=True).values_list("pk", flat=True))
    if held and (held & datasets or held & _datasets_of(hits(marks))):
        raise StoppedError("A dataset that has, or had, these scans is under a legal hold.")
    erasure = Erasure(marks=marks, deletes=deletes.pk if deletes else None)
    return _place(erasure, actor, reason, datasets)


def replay(progress: Progress, entries: Sequence[Erasure]) -> int:
    """Those of a ledger that this database does not know. Returns how many there were."""
    known = set(Erasure.objects.values_list("key", flat=True))
    new = [_place(each, progress, Reason.REPLAY, []) for each in entries if each.key not in known]
    carry_out_all(progress)
    return len(new)


def start(user: User | None, erasure: Erasure | None = None) -> Job:
    return jobs.start("erase", "Erase scans", user, erasure_id=erasure and erasure.pk)


def start_deleting(dataset: Dataset, user: User) -> Job:
    """Deleting a dataset erases all its scans."""
    scans = dataset.scans.values_list("pk", flat=True)
    erasure = order(user, scans, Reason.DELETION, deletes=dataset)
    dataset.archived = True
    dataset.save(update_fields=["archived"])
    jobs.cancel(Job.objects.filter(arguments__dataset_id=dataset.pk))
    return start(user, erasure)


def erase_job(progress: Progress, erasure_id: int | None) -> dict[str, int]:
    carry_out_all(progress)
    done = Erasure.objects.filter(pk=erasure_id or 0).first()
    return done.counts if done else {}


def carry_out_all(progress: Progress) -> None:
    """Together, since most of an erasure's time does not depend on how many scans it has."""
    with locks.exclusively("erasure"):
        while unfinished := list(Erasure.objects.filter(finished=None).order_by("pk")):
            ids = _datasets_now(unfinished)

            def make_way() -> None:
                jobs.interrupt(Job.objects.filter(arguments__dataset_id__in=ids))  # noqa: B023
                progress.update("Waiting for other work on the dataset", 0, None)

            with gates.alone_in(ids, make_way):
                if _datasets_now(unfinished) == ids:  # else a scan was moved meanwhile
                    _carry_out(progress, unfinished, ids)


@transaction.atomic
def _place(
    erasure: Erasure, actor: User | Progress, reason: Reason, datasets: Iterable[int]
) -> Erasure:
    erasure.reason, erasure.person = reason, audit.person_of(actor)
    erasure.counts = dict.fromkeys(COUNTS, 0) | {"scans": len(erasure.marks)}
    erasure.save()
    erasure.datasets.set(datasets)
    owners = Counter(mark.dataset for mark in erasure.marks)
    for pk in owners.keys() | {erasure.deletes} - {None}:
        details = {"erasure": erasure.pk, "reason": reason, "scans": owners[pk]}
        audit.record(Event.Action.ERASE, actor, pk, **details)
    return erasure


def _hits_of(erasure: Erasure) -> Iterator[Hit]:
    marks = [Mark(*mark) for mark in erasure.marks]
    if erasure.deletes:  # with what was imported after the order
        left = Scan.objects.filter(dataset=erasure.deletes).values_list("pk", flat=True)
        marks += marks_of(set(left) - {mark.scan for mark in marks})
    return hits(marks)


def _datasets_of(found: Iterable[Hit]) -> set[int]:
    """Also those whose snapshots, exports and models have a scan that has moved since."""
    datasets = set[int]()
    for some in batched(found, 200):
        datasets.update(hit.source.dataset_id for hit in some)
        for scans in batched((scan.pk for hit in some for scan in hit.doomed), 500):
            items = SnapshotItem.objects.filter(scan__in=scans)
            datasets.update(items.values_list("dataset", flat=True).distinct())
    return datasets


def _datasets_now(erasures: list[Erasure]) -> list[int]:
    for erasure in erasures:
        deleted = Dataset.objects.filter(pk=erasure.deletes or 0)
        erasure.datasets.add(*_datasets_of(_hits_of(erasure)), *deleted)
    touched = Dataset.objects.filter(erasures__in=erasures).values_list("pk", flat=True)
    return sorted({*touched, *(each.deletes for each in erasures if each.deletes)})


def _carry_out(progress: Progress, erasures: list[Erasure], dataset_ids: list[int]) -> None:
    neighbours = set[int]()
    for erasure in erasures:
        ledger.append(erasure)
        neighbours |= _remove_scans(progress, erasure)
        if erasure.deletes:
            _remove_dataset(erasure.deletes)
            files.delete_folder(folder_of(erasure.deletes))
    counts = {"exports": remake_without_erased(progress, dataset_ids, neighbours)}
    for hook in hooks.after_erasure:
        counts |= hook(progress, dataset_ids)
    begun = Job.objects.filter(kind="import_scans", attempts__gt=0)
    jobs.fail(begun.filter(arguments__dataset_id__in=dataset_ids), CUT_OFF)
    # What a failed import left may be one of the files, and its list of failures has names.
    uploads.discard(Upload.objects.filter(job__arguments__dataset_id__in=dataset_ids))
    inventory.delete_orphans(progress, [folder_of(pk) for pk in dataset_ids])
    files.discard_leftovers()
    database.upkeep().scrub(progress)
    hosts.renew_web_workers()
    for erasure in erasures:
        erasure.counts, erasure.finished = erasure.counts | counts, timezone.now()
        erasure.save(update_fields=["counts", "finished"])


def _remove_scans(progress: Progress, erasure: Erasure) -> set[int]:
    """Returns the ids of their neighbours."""
    doomed, shared, whole, imported = list[int](), [], 0, timezone.now()
    for hit in _hits_of(erasure):
        doomed += [scan.pk for scan in hit.doomed]
        shared += [hit] if hit.survivors and hit.marks else []
        whole, imported = whole + (not hit.survivors), min(imported, hit.source.imported)
    if erasure.copies is None:
        datasets = list(erasure.datasets.values_list("pk", flat=True))
        erasure.copies = copies.holding(set(doomed), imported, datasets)
        erasure.counts |= {"scans": len(doomed), "files": whole, "rewritten": len(shared)}
        erasure.save(update_fields=["copies", "counts"])
    neighbours = [scan for hit in shared for scan in shared_files.neighbours(hit)]
    for hit in progress.track("Rewriting shared files", shared, len(shared)):
        shared_files.rewrite(hit)
    for scan in neighbours:
        inventory.delete_caches(scan)
    for some in batched(progress.track("Erasing scans", doomed, len(doomed)), 100):
        with transaction.atomic():
            scans = Scan.objects.filter(pk__in=some)
            sources = set(scans.values_list("source", flat=True))
            for scan in scans.exclude(promoted_to=None):
                demote(scan)
            scans.delete()
            Source.objects.filter(pk__in=sources, scans=None).delete()
    # Also those that a scan left when it was paired, which still have their key.
    Document.objects.filter(dataset__erasures=erasure, scans=None).delete()
    return {scan.pk for scan in neighbours}


@transaction.atomic
def _remove_dataset(pk: int) -> None:
    for reference in Reference.objects.filter(shared_by=pk):
        stop_sharing(reference)
    Reference.objects.filter(private_to=pk).delete()
    jobs.cancel(Job.objects.filter(arguments__dataset_id=pk))
    Dataset.objects.filter(pk=pk).delete()
    Design.objects.filter(private_to=pk).delete()
