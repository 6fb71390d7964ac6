from labeler.models.datasets import Dataset, Membership
from labeler.models.labels import Label, Suggestion
from labeler.models.scans import Document, Scan, Source, SourceName, Split
from labeler.models.snapshots import Export, Snapshot, SnapshotItem

__all__ = [
    "Dataset",
    "Document",
    "Export",
    "Label",
    "Membership",
    "Scan",
    "Snapshot",
    "SnapshotItem",
    "Source",
    "SourceName",
    "Split",
    "Suggestion",
]
