"""The names that scans were imported under, for commands to print."""

from labeler.models import Dataset, SourceName

MOST_LISTED = 6


def file_names(dataset: Dataset) -> dict[int, str]:
    """By scan id. A file that came under several names has its first."""
    names = SourceName.objects.filter(source__dataset=dataset).order_by("-pk")
    first = dict(names.values_list("source", "name"))
    return {scan: first[source] for scan, source in dataset.scans.values_list("pk", "source")}


def listed(names: list[str]) -> str:
    more = len(names) - MOST_LISTED
    return ", ".join(names[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
