"""What keeps designs from being recognised."""

from itertools import groupby

from django.db.models import Count, Exists, OuterRef, QuerySet

from prado.catalog import designs_with_references, references_for
from prado.explorer import STATES
from prado.models import Design, DetailPicture, Reference


def without_reference() -> QuerySet[Design]:
    return _current().filter(~Exists(_usable()))


def with_thumbnails_only() -> QuerySet[Design]:
    return _current().filter(Exists(_usable()), ~Exists(_usable().filter(is_thumbnail=False)))


def with_unsorted_pictures() -> QuerySet[Design]:
    return _current().filter(
        Exists(DetailPicture.objects.filter(design=OuterRef("pk"), is_feature=False))
    )


FAULTS = {
    "no_reference": without_reference,
    "thumbnails_only": with_thumbnails_only,
    "unsorted_pictures": with_unsorted_pictures,
}


def with_shared_pictures() -> QuerySet[Design]:
    return _current().filter(pk__in=_shared_pictures().values("design"))


def _shared_pictures() -> QuerySet[Reference]:
    """References whose very bytes are also another design's."""
    by_content = references_for(None).order_by().values("sha256")
    repeated = by_content.alias(designs=Count("design", distinct=True)).filter(designs__gt=1)
    return references_for(None).filter(sha256__in=repeated)


def identical_groups() -> list[list[Reference]]:
    references = _shared_pictures().select_related("design").order_by("sha256", "design__key")
    groups = [list(group) for _, group in groupby(references, lambda each: each.sha256)]
    return sorted(groups, key=lambda group: group[0].design.key)


def _usable() -> QuerySet[Reference]:
    return references_for(None).filter(design=OuterRef("pk"), is_blank=False)


def _current() -> QuerySet[Design]:
    return designs_with_references().filter(STATES["current"]).defer("details").order_by("key")
