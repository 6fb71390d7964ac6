"""Decide what an export holds, before anything is written."""

from idcurate.core import jobs
from idcurate.core.errors import StoppedError, UsageError
from idcurate.core.progress import Progress
from labeler import snapshots
from labeler.exports.contents import Contents
from labeler.exports.options import Options
from labeler.exports.parts import contents_of
from labeler.freezing import labelled_scans
from labeler.models import Dataset, Snapshot


def chosen_snapshot(dataset: Dataset, name: str, options: Options) -> Snapshot | None:
    """None where a new one is to be taken."""
    snapshot = snapshots.named(dataset, name) if name else None
    if snapshot and options.automatic and not snapshot.automatic:
        raise UsageError(f"The snapshot '{name}' was taken without automatic labels.")
    return snapshot


def prepare(progress: Progress, dataset: Dataset, name: str, options: Options) -> Contents:
    """Without a snapshot's name, the dataset as it is now."""
    snapshot = chosen_snapshot(dataset, name, options)
    if snapshot is None:
        labelled = labelled_scans(dataset, options.automatic)
        if not (labelled if options.other_labels else labelled.exclude(design=None)).exists():
            raise StoppedError(f"No scan of {dataset} has a checked design yet. Label some first.")
        snapshot = snapshots.take(dataset, progress=progress, automatic=options.automatic)
    progress.log(f"Exporting {snapshot}.")
    if options.pictures == "redacted":
        jobs.run_now("place_fields", progress, dataset_id=dataset.pk)
    contents = contents_of(snapshot, options)
    if not contents.total:
        reasons = " They are pictures from PRADO." * bool(contents.left_out["prado_pictures"])
        reasons += " Draw fields on the Text tab." * (options.pictures == "redacted")
        reasons += " No field's text is checked yet." * (options.format == "text")
        raise StoppedError(f"{snapshot} has no scans that can be exported.{reasons}")
    return contents
