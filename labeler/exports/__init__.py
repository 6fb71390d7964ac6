"""Write a snapshot out. A format is one small file and an entry in FORMATS."""

from collections.abc import Callable, Iterable

from idcurate.core.progress import Progress
from labeler.exports import folders
from labeler.models import Snapshot

# A format yields (relative path, bytes), and adds what it wrote to the counts.
Format = Callable[[Progress, Snapshot, dict[str, int]], Iterable[tuple[str, bytes]]]

FORMATS: dict[str, Format] = {"folders": folders.write}
DEFAULT_FORMAT = "folders"
