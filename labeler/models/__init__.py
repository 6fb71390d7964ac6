from labeler.models.datasets import Dataset, Invitation, Membership, Move, Tag
from labeler.models.erasures import Erasure
from labeler.models.groups import Link, Pile
from labeler.models.labels import Label, Suggestion
from labeler.models.reading import Field, Placement, Text, Zone
from labeler.models.scans import Document, Scan, Source, SourceName, Split, State
from labeler.models.snapshots import Export, Snapshot, SnapshotItem

__all__ = [
    "Dataset",
    "Document",
    "Erasure",
    "Export",
    "Field",
    "Invitation",
    "Label",
    "Link",
    "Membership",
    "Move",
    "Pile",
    "Placement",
    "Scan",
    "Snapshot",
    "SnapshotItem",
    "Source",
    "SourceName",
    "Split",
    "State",
    "Suggestion",
    "Tag",
    "Text",
    "Zone",
]
