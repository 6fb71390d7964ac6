"""Delete a dataset with all its files."""

from django.db import transaction

from idcurate.core import files, jobs
from idcurate.core.models import Job, User
from idcurate.core.parallel import batched
from idcurate.core.progress import Progress
from labeler.models import Dataset, Source
from prado.editing import stop_sharing
from prado.models import Design, Reference


@transaction.atomic
def start_deleting(dataset: Dataset, user: User) -> Job:
    dataset.archived = True
    dataset.save()
    jobs.cancel(Job.objects.filter(arguments__dataset_id=dataset.pk))
    return jobs.start("delete_dataset", f"Delete: {dataset}", user, dataset_id=dataset.pk)


def delete_dataset(progress: Progress, dataset_id: int) -> dict[str, int]:
    for reference in Reference.objects.filter(shared_by=dataset_id):
        stop_sharing(reference)
    Reference.objects.filter(private_to=dataset_id).delete()
    sources = list(Source.objects.filter(dataset=dataset_id).values_list("pk", flat=True))
    for group in batched(progress.track("Deleting scans", sources, len(sources)), 100):
        Source.objects.filter(pk__in=group).delete()
    Dataset.objects.filter(pk=dataset_id).delete()
    Design.objects.filter(private_to=dataset_id).delete()
    files.delete_folder(Dataset(pk=dataset_id).folder)
    return {"files": len(sources)}
