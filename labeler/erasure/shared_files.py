"""Take erased pages, and parts of pages, out of a file that other scans are still from."""

import hashlib
from collections import defaultdict

import numpy as np

from idcurate.core import files
from idcurate.core.blanking import Cut, without
from idcurate.core.errors import StoppedError
from idcurate.core.outages import OUTAGES
from labeler.erasure.marks import Hit
from labeler.models import Scan
from labeler.models.datasets import folder_of


def rewrite(hit: Hit) -> None:
    """The old file is left for the sweep."""
    source, cuts = hit.source, _cuts(hit)
    try:
        data = without(files.read(source.file), cuts)
    except FileNotFoundError:
        return
    except (OSError, *OUTAGES):
        raise
    except Exception as error:  # the PDF and picture libraries each have types of their own
        others = ", ".join(str(scan.pk) for scan in hit.survivors[:20])
        raise StoppedError(
            f"A file that also holds the scans {others} cannot be written again "
            f"({type(error).__name__}). Erase those too, and import their pages anew."
        ) from error
    folder = f"{folder_of(source.dataset_id)}/sources"
    source.file = files.write_once(folder, hashlib.sha256(data).hexdigest(), data)
    source.save(update_fields=["file"])


def neighbours(hit: Hit) -> list[Scan]:
    """Scans that stay on a page with an erased one, of which they may show an edge."""
    pages = {mark.page for mark in hit.marks}
    return [scan for scan in hit.survivors if scan.page in pages]


def _cuts(hit: Hit) -> dict[int, Cut | None]:
    boxes, spared = defaultdict(list), defaultdict(list)
    for mark in hit.marks:
        boxes[mark.page].append(mark.box)
    for scan in neighbours(hit):
        if scan.quad and scan.box:
            spared[scan.page].append(np.add(scan.quad, scan.box[:2]).tolist())
    return {
        page: None if None in own else Cut([*filter(None, own)], spared[page])
        for page, own in boxes.items()
    }
