"""Have scans linked in time: while the workers are idle, and at the latest before a snapshot."""

from django.db.models import Max

from classifier.findings.staleness import UNMEASURED, UNSEARCHED
from idcurate.core import jobs
from idcurate.core.models import Job
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan

WORTH_A_JOB = 200  # scans; fewer take a snapshot a second or two


def before_snapshot(progress: Progress, dataset_id: int) -> None:
    labelled = Scan.objects.filter(dataset=dataset_id).exclude(label=None)
    if labelled.filter(UNMEASURED | UNSEARCHED).exists():
        from classifier.findings.linking import link  # slow to import

        link(progress, Dataset.objects.get(pk=dataset_id), labelled)


def start_linking() -> None:
    if Job.objects.filter(state__in=jobs.UNFINISHED).exists():
        return
    last = Job.objects.filter(kind="link_scans").aggregate(pk=Max("pk", default=0))["pk"]
    since = Job.objects.filter(
        pk__gt=last, kind="suggest", state=Job.State.DONE, result__suggested__gte=WORTH_A_JOB
    )
    ids = {arguments["dataset_id"] for arguments in since.values_list("arguments", flat=True)}
    for dataset in Dataset.objects.filter(pk__in=ids, archived=False):
        jobs.start("link_scans", f"Look for duplicates: {dataset}", dataset_id=dataset.pk)
