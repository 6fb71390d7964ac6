"""Embed what `cnn` learns from: examples made up from the references, and checked scans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifier.embeddings import Embedder, Embeddings
from classifier.methods.learning import Example, over_readable
from classifier.vision import cnn
from idcurate.core.parallel import parallel_map
from idcurate.core.progress import Progress
from prado.models import Reference

# A design's id and a side.
Class = tuple[int, str]
NO_ROWS: Embeddings = np.empty((0, 0), np.float16)


class Sample(NamedTuple):
    """One scan's row, or the rows made up from one reference."""

    source: Example | Reference
    kind: Class
    embeddings: Embeddings


def of_references(
    progress: Progress, embedder: Embedder, references: list[Reference]
) -> list[Sample]:
    embedded = parallel_map(embedder.of_reference, references)
    tracked = progress.track("Embedding references", embedded, len(references))
    return [
        Sample(reference, (reference.design_id, reference.side), rows)
        for rows, reference in zip(tracked, references, strict=True)
    ]


def of_scans(progress: Progress, embedder: Embedder, scans: Sequence[Example]) -> list[Sample]:
    def embed(scan: Example) -> Embeddings:
        return embedder.of_scan(scan.stored.picture, scan.quad, scan.stored.cache)

    embedded = over_readable(progress, "Embedding checked scans", embed, scans)
    return [Sample(scan, (scan.design, scan.side), rows) for scan, rows in embedded]


def stacked(samples: list[Sample], classes: list[Class]) -> cnn.Examples:
    """Samples of other classes are left out."""
    outputs = {each: number for number, each in enumerate(classes)}
    samples = [sample for sample in samples if sample.kind in outputs]
    rows = [len(sample.embeddings) for sample in samples]
    return cnn.Examples(
        embeddings=np.vstack([sample.embeddings for sample in samples] or [NO_ROWS]),
        classes=np.array([outputs[sample.kind] for sample in samples], int).repeat(rows),
        made_up=np.array([isinstance(s.source, Reference) for s in samples], bool).repeat(rows),
    )
