"""The labeler's figures for Prometheus. None reads more than an index's end or a small index."""

from django.db.models import Max

from labeler.models import Label, Scan
from labeler.models.scans import SET_ASIDE


def labels() -> int:
    return int(Label.objects.aggregate(last=Max("pk", default=0))["last"])


def set_aside() -> int:
    return Scan.objects.filter(SET_ASIDE).count()
