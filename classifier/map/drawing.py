"""The job that computes a dataset's map."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

import numpy as np
from django.db.models.functions import Coalesce

from classifier.embeddings import Embedder, Embeddings, prepare_backbone
from classifier.map import atlas
from classifier.map.layout import Floats, Layout, choose_sample, shortener
from idcurate.core.errors import BadFileError, StoppedError
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler.models import Dataset, Scan

BATCH = 100
Embed = Callable[[Scan], Embeddings]
Made = TypeVar("Made")


def draw_job(progress: Progress, dataset_id: int) -> dict[str, int]:
    dataset = Dataset.objects.get(pk=dataset_id)
    if not dataset.scans.exists():
        raise StoppedError(f"{dataset} has no scans yet.")
    return draw(progress, dataset, Embedder(prepare_backbone(progress)).of_stored)


def draw(progress: Progress, dataset: Dataset, embed: Embed) -> dict[str, int]:
    """Excluded scans are placed too: they may be restored, or be what a person wants more of."""
    listed = dataset.scans.order_by("pk").values_list("pk", Coalesce("design", "suggested"))
    ids, classes = np.array([(scan, design or 0) for scan, design in listed], np.int64).T
    chosen = ids[choose_sample(classes)].tolist()
    read = _embedded(progress, "Looking at a sample", chosen, embed, lambda _, rows: rows)
    if not (parts := list(read)):
        raise StoppedError("None of the scans can be read.")
    progress.update("Laying out the sample", 0, None)
    sample = np.vstack(parts)
    del parts
    shorten = shortener(sample)
    layout = Layout.of(shorten(sample))

    def place(scans: list[int], embeddings: Floats) -> atlas.Rows:
        part, vectors = np.empty(len(scans), atlas.ROW), shorten(embeddings)
        part["scan"], part["vector"] = scans, vectors
        part["place"] = (layout.place(vectors).clip(0, 1) * atlas.SIDE).round()
        return part

    rows, filled = np.empty(len(ids), atlas.ROW), 0
    for part in _embedded(progress, "Placing scans", ids.tolist(), embed, place):
        rows[filled : filled + len(part)] = part
        filled += len(part)
    atlas.save(dataset, rows[:filled])
    if unread := np.setdiff1d(ids, rows["scan"][:filled]).tolist():
        progress.log(f"Scans that could not be read: {', '.join(map(str, unread[:100]))}.")
    return {"placed": filled, "unreadable": len(unread)}


def _embedded(
    progress: Progress,
    step: str,
    ids: list[int],
    embed: Embed,
    then: Callable[[list[int], Floats], Made],
) -> Iterator[Made]:
    """For each batch, what `then` makes of the ids that could be read and their embeddings."""

    def work(scans: list[Scan]) -> Made | None:
        read = {}
        for scan in scans:
            with suppress(BadFileError, FileNotFoundError):
                read[scan.pk] = embed(scan)
        return then(list(read), np.vstack([*read.values()], dtype=np.float32)) if read else None

    loaded = Scan.objects.select_related("source").order_by("pk")
    batches = (list(loaded.filter(pk__in=group)) for group in batched(ids, BATCH))
    progress.update(step, 0, len(ids))
    for number, result in enumerate(parallel_map(work, batches), 1):
        if result is not None:
            yield result
        progress.update(step, min(number * BATCH, len(ids)), len(ids))
