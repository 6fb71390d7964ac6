"""The jobs that this app registers. Their results hold counts, never file names."""

from typing import Any

from classifier import index
from classifier.embedded import embedded
from classifier.embeddings import Embedder, prepare_backbone
from classifier.suggesting import suggest
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from labeler.datasets import start_job
from labeler.models import Dataset
from prado.catalog import references_for

AHEAD = 2000


def suggest_job(progress: Progress, dataset_id: int) -> dict[str, Any]:
    counts = suggest(progress, Dataset.objects.get(pk=dataset_id))
    progress.log(
        "{suggested:,} scans got new suggestions; {unchanged:,} were current.".format(**counts)
    )
    return {**counts, "failed": len(counts["failed"])}


def suggest_new(progress: Progress, dataset_id: int, after: int) -> dict[str, Any]:
    """The first scans of an import, which would otherwise wait for longer jobs."""
    dataset = Dataset.objects.get(pk=dataset_id)
    new = dataset.scans.filter(pk__gt=after)
    last = max(new.order_by("pk").values_list("pk", flat=True)[:AHEAD], default=0)
    counts = suggest(progress, dataset, only=new.filter(pk__lte=last))
    return {**counts, "failed": len(counts["failed"])}


def refresh_all(progress: Progress) -> dict[str, int]:
    index.update(progress)
    datasets = list(Dataset.objects.filter(archived=False))
    for dataset in datasets:
        start_job("suggest", dataset)
    return {"datasets": len(datasets)}


def extract_features(progress: Progress, dataset_id: int) -> dict[str, Any]:
    """Do ahead of time all that suggesting and training would otherwise wait for."""
    dataset = Dataset.objects.get(pk=dataset_id)
    progress.log("The index holds {references:,} references.".format(**index.update(progress)))
    counts = suggest_job(progress, dataset_id)
    try:
        embedder = Embedder(prepare_backbone(progress))
    except StoppedError as error:
        progress.log(f"No embeddings were made; the matcher works without them. {error}")
        return {**counts, "embedded": 0}
    shared = list(references_for(None))
    examples = parallel_map(embedder.of_reference, shared)
    references = sum(1 for _ in progress.track("Embedding references", examples, len(shared)))
    ids = list(dataset.scans.exclude(suggested_by="").values_list("pk", flat=True))
    counts["embedded"] = scans = sum(1 for _ in embedded(progress, ids))
    progress.log(f"Embeddings of {references:,} references and {scans:,} scans are cached.")
    return counts
