"""The CNN's embeddings of many scans, a few at a time."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from classifier.embeddings import Embedder, Embeddings, prepare_backbone
from idcurate.core.database import by_ids
from idcurate.core.errors import BadFileError
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler.models import Scan


def embedded(progress: Progress, ids: list[int]) -> Iterator[tuple[int, Embeddings]]:
    """Each one's place in `ids`, and its row. What cannot be read is left out.

    Raises StoppedError where there are no pretrained weights.
    """
    embedder = Embedder(prepare_backbone(progress))
    place_of = {scan: place for place, scan in enumerate(ids)}

    def embed(some: list[Scan]) -> list[tuple[int, Embeddings]]:
        rows = []
        for scan in some:
            with suppress(BadFileError, FileNotFoundError):
                rows.append((place_of[scan.pk], embedder.of_stored(scan)[0]))
        return rows

    scans = by_ids(Scan.objects.select_related("source"), ids)
    rows = chain.from_iterable(parallel_map(embed, batched(scans, 25)))
    return progress.track("Embedding scans", rows, len(ids))
