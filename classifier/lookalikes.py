"""The designs that one design could be taken for, and where they differ from it."""

from typing import NamedTuple

from classifier.methods import matcher
from classifier.vision.differences import Region, differing_regions
from idcurate.core.geometry import straighten
from prado.catalog import references_for
from prado.models import Design, Reference

COMPARED_AT = 400
MOST_SIDES, MOST_PER_SIDE = 4, 5


class Lookalike(NamedTuple):
    own: Reference
    other: Reference
    score: float
    # On the other design's picture.
    regions: list[Region]


def lookalikes(design: Design) -> list[Lookalike]:
    """The closest first."""
    found = []
    method = matcher.load(None)
    references = references_for(None).select_related("design")
    for own in references.filter(design=design)[:MOST_SIDES]:
        picture = own.picture()
        for candidate in method.mistakable_for(picture, design.pk, MOST_PER_SIDE):
            other = references.filter(pk=candidate.reference).first()
            if other is None:  # retired or deleted since the matcher was loaded
                continue
            theirs = other.picture().rgb(COMPARED_AT)
            assert candidate.quad
            ours = straighten(picture, candidate.quad, (theirs.shape[1], theirs.shape[0]))
            found.append(Lookalike(own, other, candidate.score, differing_regions(ours, theirs)))
    return sorted(found, key=lambda each: -each.score)
