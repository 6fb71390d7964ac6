"""The CNN's embeddings of many scans, a few at a time."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from classifier.embeddings import Embedder, Embeddings, prepare_backbone
from idcurate.core.errors import BadFileError
from idcurate.core.parallel import batched, parallel_map
from idcurate.core.progress import Progress
from labeler.models import Scan


def embedded(progress: Progress, ids: list[int]) -> Iterator[tuple[int, Embeddings]]:
    """Each one's place in `ids`, and its row. What cannot be read is left out.

    Raises StoppedError where there are no pretrained weights.
    """
    embedder = Embedder(prepare_backbone(progress))

    def embed(some: list[tuple[int, Scan]]) -> list[tuple[int, Embeddings]]:
        rows = []
        for place, scan in some:
            with suppress(BadFileError, FileNotFoundError):
                rows.append((place, embedder.of_stored(scan)[0]))
        return rows

    rows = chain.from_iterable(parallel_map(embed, batched(_loaded(ids), 25)))
    return progress.track("Embedding scans", rows, len(ids))


def _loaded(ids: list[int]) -> Iterator[tuple[int, Scan]]:
    for some in batched(enumerate(ids), 500):
        found = Scan.objects.select_related("source").in_bulk([scan for _, scan in some])
        yield from ((place, found[scan]) for place, scan in some if scan in found)
