"""Delete a dataset, which erases all its scans."""

from idcurate.core import jobs
from idcurate.core.models import Job, User
from labeler.erasure import erasing
from labeler.models import Dataset, Erasure


def start_deleting(dataset: Dataset, user: User) -> Job:
    scans = dataset.scans.values_list("pk", flat=True)
    erasure = erasing.order(user, scans, Erasure.Reason.DELETION, deletes=dataset)
    dataset.archived = True
    dataset.save(update_fields=["archived"])
    jobs.cancel(Job.objects.filter(arguments__dataset_id=dataset.pk))
    return erasing.start(user, erasure)
