"""Search and browse the catalog."""

from collections.abc import Mapping
from typing import Any, TypedDict

from django.db.models import Count, F, Max, Q, QuerySet

from idcurate.core.text import same_key, search_key
from prado.catalog import designs_for, designs_with_references
from prado.models import Design

MAX_SEARCH_WORDS = 12
# Each facet, and the field that names its values.
FACETS = {"issuer": "issuer_name", "category": "category_name", "type": "type_name", "year": "year"}
STATES = {
    "current": Q(retired=False, merged_into=None),
    "retired": Q(retired=True, merged_into=None),
    "merged": Q(merged_into__isnull=False),
    "withdrawn": Q(withdrawn=True),
}
# For designs that come as pictures alone. PRADO's own names replace these.
CATEGORIES = {
    "A": "Passport",
    "B": "Identity card",
    "C": "Visa",
    "D": "Stamp",
    "E": "Entry paper",
    "F": "Driving licence",
    "G": "Vehicle document",
    "H": "Residence document",
    "I": "Seafarer's document",
    "J": "Travel document for non-nationals",
    "P": "Civil status document",
    "S": "Special authorisation",
    "W": "Work permit",
    "X": "Other",
}

Filters = Mapping[str, Any]


class Choice(TypedDict):
    value: str
    name: str
    count: int


def search(filters: Filters, dataset_id: int | None = None) -> QuerySet[Design]:
    """Designs that hold every word of `q`, whatever its case and accents. Codes come first."""
    designs = designs_with_references(dataset_id).filter(_condition(filters)).defer("details")
    if not filters["q"]:
        return designs.order_by("key")
    by_code = Q(key__startswith=same_key(filters["q"]))
    return designs.alias(by_code=by_code).order_by("-by_code", "key")


def facets(filters: Filters) -> dict[str, list[Choice]]:
    """For each facet, what choosing each of its values would leave."""
    return {facet: _choices(facet, {**filters, facet: None}) for facet in FACETS}


def versions(design: Design) -> QuerySet[Design]:
    """The designs of its issuer, category and type, oldest first, itself among them."""
    family = Q(pk=design.pk)
    if design.issuer and design.category:
        family |= (
            Q(issuer=design.issuer, category=design.category, type=design.type) & STATES["current"]
        )
    return (
        designs_with_references()
        .filter(family)
        .order_by(F("year").asc(nulls_last=True), "first_issued", "key")
    )


def leading_digits(dataset_id: int | None = None) -> str:
    """The digits that some design's code starts with."""
    keys = designs_for(dataset_id).filter(STATES["current"], key__gte="0", key__lt=":")
    return "".join(sorted({key[0] for key in keys.values_list("key", flat=True)}))


def _choices(facet: str, filters: Filters) -> list[Choice]:
    rows = designs_for(None).filter(_condition(filters)).values_list(facet).order_by(facet)
    fallback = CATEGORIES if facet == "category" else {}
    return [
        {"value": str(value), "name": str(name or fallback.get(value, "")), "count": count}
        for value, name, count in rows.annotate(name=Max(FACETS[facet]), count=Count("pk"))
        if value
    ]


def _condition(filters: Filters) -> Q:
    chosen = {facet: str(filters[facet]).upper() for facet in FACETS if filters[facet]}
    condition = STATES[filters["state"]] & Q(**chosen)
    if words := search_key(filters["q"]).split()[:MAX_SEARCH_WORDS]:
        holds = Q(*(Q(search_text__contains=word) for word in words))
        aliases = Design.objects.filter(STATES["merged"] & holds)
        condition &= holds | Q(pk__in=aliases.values("merged_into"))
    return condition
