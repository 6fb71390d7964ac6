"""What this app makes from scans: which files those are, and how an erasure reaches them."""

from collections.abc import Iterator

from classifier import index
from classifier.map import atlas
from classifier.models import IndexBase
from classifier.models.findings import Discovery
from classifier.models.studies import Study
from classifier.models.versions import ModelVersion, Run
from classifier.versions import unlearning
from idcurate.core import files, jobs
from idcurate.core.files import Claim
from idcurate.core.models import Job
from idcurate.core.progress import Progress
from labeler.models import Dataset


def claims() -> Iterator[Claim]:
    yield Claim("backbones")
    for kind in (IndexBase, Run, ModelVersion):
        yield from map(Claim, kind.objects.values_list("folder", flat=True))
    for backbone, hashes in ModelVersion.objects.values_list("backbone", "hashes"):
        yield from (Claim(name, True, sha256) for name, sha256 in hashes.items())
        if backbone.startswith("backbones/"):  # the hub's weights may change or vanish
            yield from (Claim(name, True) for name in files.under(backbone))
    for discovery in Discovery.objects.select_related("best__source"):
        if discovery.best.dataset_id == discovery.dataset_id:
            yield Claim(discovery.file, True)
    for study in Study.objects.select_related("dataset"):
        yield from (
            Claim(name, True) for name in files.under(study.folder) if name.endswith(".jpg")
        )
    yield from (Claim(atlas.file_of(dataset)) for dataset in Dataset.objects.all())


def forget(progress: Progress, dataset_ids: list[int]) -> dict[str, int]:
    for dataset in Dataset.objects.all():  # a scan stays on the map of a dataset that it has left
        atlas.drop_erased(dataset)
    if index.drop_removed(progress):  # other datasets' jobs have the old one in memory
        jobs.interrupt(Job.objects.filter(arguments__has_key="dataset_id"))
    return {"models": unlearning.mark_and_retrain()}
