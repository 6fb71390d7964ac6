"""Have scans linked in time: while the workers are idle, and at the latest before a snapshot."""

from classifier.findings.staleness import UNMEASURED, UNSEARCHED
from idcurate.core import jobs
from idcurate.core.progress import Progress
from labeler.datasets import suggested_since
from labeler.models import Dataset, Scan, State

WORTH_A_JOB = 200  # scans; fewer take a snapshot a second or two


def before_snapshot(progress: Progress, dataset_id: int, with_automatic: bool = False) -> None:
    labelled = Scan.objects.filter(dataset=dataset_id).exclude(label=None)
    if not with_automatic:
        labelled = labelled.exclude(state=State.AUTOMATIC)
    if labelled.filter(UNMEASURED | UNSEARCHED).exists():
        from classifier.findings.linking import link  # slow to import

        link(progress, Dataset.objects.get(pk=dataset_id), labelled)


def start_linking() -> None:
    for dataset in suggested_since("link_scans", WORTH_A_JOB) if jobs.are_idle() else []:
        jobs.start("link_scans", f"Look for duplicates: {dataset}", dataset_id=dataset.pk)
