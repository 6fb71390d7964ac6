"""The stored map: for each scan, a place and a short vector. Labels are read as they are now."""

import io
from datetime import datetime
from typing import Any, TypedDict

import numpy as np
from django.core.files.storage import default_storage
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from idcurate.core import files
from idcurate.core.errors import StoppedError
from idcurate.core.parallel import batched
from labeler.models import Dataset, Label, Scan, State
from prado.models import Design

FORMAT = 1
DIMENSIONS = 128
SIDE = 2**16 - 1
# Scans in one answer. More would keep others waiting for the web worker.
PART = 25_000
# Rows are in the order of `scan`.
ROW = np.dtype([("scan", "<i8"), ("place", "<u2", 2), ("vector", "<f2", DIMENSIONS)])
Rows = NDArray[np.void]


class Points(TypedDict):
    made: datetime | None
    missing: int
    after: int | None
    labels: list[str]
    scan: list[int]
    x: list[int]
    y: list[int]
    label: list[int]
    suggested: list[int]


def save(dataset: Dataset, rows: Rows) -> None:
    buffer = io.BytesIO()
    np.save(buffer, rows)
    files.write(file_of(dataset), buffer.getvalue())


def load(dataset: Dataset) -> Rows:
    if not default_storage.exists(file_of(dataset)):
        return np.empty(0, ROW)
    return np.asarray(np.load(files.local_path(file_of(dataset)), mmap_mode="r"))


def drop_erased(dataset: Dataset) -> None:
    if not len(rows := load(dataset)):
        return
    left = np.isin(rows["scan"], list(dataset.scans.values_list("pk", flat=True)))
    if not left.all():
        save(dataset, rows[left])


def points(dataset: Dataset, after: int = 0) -> Points:
    """A list for each column. `label` and `suggested` are places in `labels`, or -1.

    Where more scans follow, its `after` asks for them.
    """
    rows = load(dataset)
    included = dataset.scans.filter(pk__gt=after).exclude(state=State.EXCLUDED).order_by("pk")
    listed = included.values_list("pk", Coalesce("design", 0), Coalesce("suggested", 0))
    now = np.array(list(listed[:PART]), np.int64).reshape(-1, 3)
    last = int(now[:, 0].max(initial=after))
    _, mine, theirs = np.intersect1d(now[:, 0], rows["scan"], True, return_indices=True)
    shown = now[mine]
    designs = np.setdiff1d(shown[:, 1:], [0])
    codes = dict(Design.objects.values_list("pk", "code"))
    numbers = {codes[pk]: number for number, pk in enumerate(designs.tolist())}
    label, suggested = np.where(shown[:, 1:], np.searchsorted(designs, shown[:, 1:]), -1).T.tolist()
    ids = shown[:, 0].tolist()
    position = {scan: index for index, scan in enumerate(ids)}
    others = Label.objects.filter(
        design=None, resolves__dataset=dataset, scan__gt=after, scan__lte=last
    )
    for scan, family, kind in others.values_list("scan", "family", "kind"):
        if scan in position:
            label[position[scan]] = numbers.setdefault(family or kind, len(numbers))
    x, y = rows["place"][theirs].T.tolist()
    return Points(
        made=default_storage.get_modified_time(file_of(dataset)) if len(rows) else None,
        missing=len(now) - len(shown),
        after=last if len(now) == PART else None,
        labels=list(numbers),
        scan=ids,
        x=x,
        y=y,
        label=label,
        suggested=suggested,
    )


def nearest(scan: Scan, count: int) -> list[tuple[Scan, float]]:
    """The scans of its dataset that look most like it, with similarities of at most 1."""
    rows = load(scan.dataset)
    ids: Any = np.array(rows["scan"])
    if scan.pk not in ids:
        raise StoppedError("This scan is not on the map yet. Draw the map again.")
    own = rows["vector"][np.searchsorted(ids, scan.pk)].astype(np.float32)
    parts = np.array_split(rows["vector"], 1 + len(rows) // 4096)
    similarity = np.concatenate([(part.astype(np.float32) * own).sum(axis=1) for part in parts])
    found: list[tuple[Scan, float]] = []
    # Some may have been excluded, moved or erased since the map was drawn.
    for indices in batched(np.argsort(-similarity), count + 50):
        scans = Scan.objects.in_bulk(ids[indices].tolist())
        found += [
            (other, min(1.0, float(similarity[index])))
            for index in indices
            if (other := scans.get(ids[index]))
            and other != scan
            and other.dataset_id == scan.dataset_id
            and other.state != State.EXCLUDED
        ]
        if len(found) >= count:
            break
    return found[:count]


def file_of(dataset: Dataset) -> str:
    return f"{dataset.folder}/map-{FORMAT}.npy"
