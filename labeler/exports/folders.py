"""One folder per split and, inside it, one per class, as Keras and torchvision read them."""

import csv
import hashlib
import io
from collections.abc import Iterator
from itertools import tee

from idcurate.core.parallel import parallel_map
from idcurate.core.pictures import encode_jpeg
from idcurate.core.progress import Progress
from idcurate.core.text import inert_cell
from labeler import snapshots
from labeler.models import Snapshot, Split
from labeler.models.scans import ScanFile

TOO_FEW = "too_few"
COLUMNS = ["file", "sha256", "source", "source_sha256", "label", "side", "split"]
LARGEST_JPEG_SIDE = 65_500


def write(
    progress: Progress, snapshot: Snapshot, counts: dict[str, int]
) -> Iterator[tuple[str, bytes]]:
    small = snapshots.too_few(snapshot)
    counts["classes"] = snapshot.items.values("design").distinct().count() - len(small)
    counts.update(dict.fromkeys([*Split.values, TOO_FEW], 0))
    metadata = snapshot.items.exclude(scan__metadata={}).values_list("scan__metadata", flat=True)
    further = sorted({name for names in metadata.iterator() for name in names})

    manifest = io.StringIO()
    rows = csv.writer(manifest)
    rows.writerow([*COLUMNS, *(f"metadata_{name}" for name in further)])
    items, ahead = tee(snapshots.items(snapshot))
    jpegs = parallel_map(_upright_jpeg, (item.scan.stored for item in ahead))
    tracked = progress.track("Writing pictures", jpegs, snapshot.items.count())
    for jpeg, item in zip(tracked, items, strict=True):
        split = TOO_FEW if item.design_id in small else item.split
        # Named by id: names that users gave may clash, and often name the holder.
        path = f"{split}/{item.design.code}/{item.scan_id:08}.jpg"
        yield path, jpeg
        counts[split] += 1
        source = item.scan.source
        cells = [path, hashlib.sha256(jpeg).hexdigest(), source.name, source.sha256]
        cells += [item.design.code, item.side, split]
        cells += [item.scan.metadata.get(name, "") for name in further]
        rows.writerow(map(inert_cell, cells))
    yield "manifest.csv", manifest.getvalue().encode()


def _upright_jpeg(scan: ScanFile) -> bytes:
    """Encoded anew, because loaders ignore EXIF orientation and EXIF may say where it was taken."""
    return encode_jpeg(scan.picture().rgb(LARGEST_JPEG_SIDE), quality=95)
