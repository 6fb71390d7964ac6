"""Narrow a dataset's scans. A filter is its text in a URL, so pages, queues and jobs share it."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, ExpressionWrapper, F, Min, Q, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.db.models.lookups import Exact
from rest_framework import serializers

from idcurate.core.models import User
from idcurate.core.tables import column_key
from idcurate.core.text import same_key
from labeler.access import LARGEST_ID
from labeler.models import Document, Label, Pile, Scan, SourceName, State, Text
from labeler.models.scans import NOTED, SET_ASIDE, UNFRAMED
from prado.models import Design
from prado.models.designs import design_key

FLAGS = {
    "disagree": Q(methods_disagree=True),
    "unknown": Q(suggested=None, probability__isnull=False),
    "unframed": UNFRAMED,
    "test": Q(for_testing=True),
    "odd": Q(is_odd=True),
    "noted": NOTED,
    "set_aside": SET_ASIDE,
    "text": Q(pk__in=Text.objects.filter(checked=False).values("scan")),
    "unplaced": Q(placement__isnull=False, placement__reference=None),
    "gold": Q(is_gold=True),
    "reference": Q(promoted_to__isnull=False),
    "shared": Q(promoted_to__shared_by__isnull=False),
}
FEW = 3000
# Up to so many rows are sorted sooner than they are found by a walk through all ids.
SORTABLE = 20_000
INCLUDED = "included"
FAMILY = re.compile(r".+-.")


class FilterSerializer(serializers.Serializer[None]):
    """An empty value filters nothing."""

    state = serializers.ChoiceField([INCLUDED, *State.values], required=False)
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    suggested = serializers.CharField(required=False)
    min_probability = serializers.FloatField(required=False, min_value=0, max_value=1)
    max_probability = serializers.FloatField(required=False, min_value=0, max_value=1)
    issuer = serializers.CharField(required=False)
    flag = serializers.ChoiceField(list(FLAGS), required=False)
    tag = serializers.CharField(required=False)
    person = serializers.CharField(required=False, help_text="Who gave the label that holds")
    since = serializers.DateField(required=False, help_text="Labelled on or after this day, UTC")
    until = serializers.DateField(required=False, help_text="Labelled on or before this day, UTC")
    file = serializers.CharField(required=False, help_text="Part of an imported name")
    metadata = serializers.RegexField("=", required=False, help_text="column=value")
    pile = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)

    def to_internal_value(self, data: Any) -> Any:
        given = {name: value for name, value in data.items() if value != ""}
        # A misspelt filter would otherwise select everything, perhaps to be moved or excluded.
        if unknown := given.keys() - self.fields.keys():
            raise serializers.ValidationError({min(unknown): ["There is no such filter."]})
        return super().to_internal_value(given)


def filtered(scans: QuerySet[Scan], filters: Mapping[str, Any]) -> QuerySet[Scan]:
    return scans.filter(condition_of(filters))


def with_places(scans: QuerySet[Scan]) -> QuerySet[Any]:
    """Adds `place`, the id, to sort by. PostgreSQL would walk the ids even for rare scans."""
    is_rare = connection.vendor == "postgresql" and _expected_rows(scans) < SORTABLE / 4
    return scans.annotate(place=_unindexed("pk") if is_rare else F("pk"))


def condition_of(filters: Mapping[str, Any]) -> Q:
    """Excluded scans are left out unless `state` asks for them."""
    filters = {"state": INCLUDED, **filters}
    if filters.get("flag") == "set_aside":
        filters["state"] = State.EXCLUDED
    return Q(*(make(filters[name]) for name, make in CONDITIONS.items() if name in filters))


def _state(state: str) -> Q:
    return ~Q(state=State.EXCLUDED) if state == INCLUDED else Q(state=state)


def _designs(code: str) -> list[int]:
    """Also other datasets' private designs of that code, which no scan here can have."""
    key = design_key(code)
    found = Design.objects.filter(Q(key=key) | Q(key__gt=f"{key}/", key__lt=f"{key}0"))
    return [design.resolved().pk for design in found]


def _label(label: str) -> Q:
    designs = _designs(label)
    if designs and not FAMILY.fullmatch(label):
        return Q(design__in=designs)
    without_design = Label.objects.filter(design=None)
    named = without_design.filter(Q(kind=same_key(label)) | Q(family=label.upper()))
    return Q(design__in=designs) | Q(label__in=_few(named))


def _issuer(issuer: str) -> Q:
    designs = list(Design.objects.filter(issuer=issuer.upper()).values_list("pk", flat=True))
    families = Label.objects.filter(design=None, family__startswith=f"{issuer.upper()}-")
    documents = Document.objects.filter(issuer=issuer.upper())
    suggested = Q(suggested__in=designs)
    others = [Q(design__in=designs), Q(label__in=_few(families)), Q(document__in=_few(documents))]
    holds = Q(suggested & Q(label=None), *others, _connector=Q.OR)
    if connection.vendor != "sqlite":
        return holds
    # Each of these is read from an index alone, which joining them with OR would leave unused.
    first, *rest = (Scan.objects.filter(way).values("pk") for way in [suggested, *others])
    return Q(pk__in=first.union(*rest, all=True)) & holds


def _few(rows: QuerySet[Any], column: str = "pk") -> QuerySet[Any] | list[int]:
    """Their ids, unless they are many. Only for a list can the planner tell how rare they are."""
    ids = list(rows.values_list(column, flat=True)[: FEW + 1])
    return ids if len(ids) <= FEW else rows.values(column)


def _expected_rows(rows: QuerySet[Any]) -> int:
    explained = rows.explain(format="json")  # empty where no row can match
    return int(json.loads(explained)[0]["Plan"]["Plan Rows"]) if explained else 0


def _unindexed(column: str) -> ExpressionWrapper[Any]:
    return ExpressionWrapper(F(column) + 0, BigIntegerField())


def _from_first_of(labels: QuerySet[Label]) -> Q:
    """Recent work lies past most other scans, which no planner knows."""
    column = F("scan") if labels[SORTABLE:].exists() else _unindexed("scan")
    first = labels.aggregate(first=Min(column, default=0, output_field=BigIntegerField()))["first"]
    return Q(pk__gte=first)


def _person(name: str) -> Q:
    users = _few(User.objects.filter(username=name))
    return Q(label__user__in=users) & _from_first_of(Label.objects.filter(user__in=users))


def _since(day: date) -> Q:
    labels = Label.objects.filter(created__gte=_at(day, time.min))
    return Q(label__in=labels) & _from_first_of(labels)


def _file(part: str) -> Q:
    spellings = {unicodedata.normalize(form, part) for form in ("NFC", "NFD")}  # macOS writes NFD
    named = Q(*(Q(name__icontains=each) for each in sorted(spellings)), _connector=Q.OR)
    sources = _few(SourceName.objects.filter(named), "source")
    if isinstance(sources, list) and sources and connection.vendor == "postgresql":
        # As one parameter, since the ORM spends longer on a thousand than the server does.
        return Q(source__in=RawSQL("SELECT unnest(%s::bigint[])", [str({*sources})]))
    return Q(source__in=sources)


def _metadata(pair: str) -> Q:
    column, _, value = pair.partition("=")
    if connection.features.supports_json_field_contains:  # which has an index
        return Q(metadata__contains={column_key(column): value})
    # As text, or a case number would be compared as a JSON number.
    return Q(Exact(Cast(KeyTextTransform(column_key(column), "metadata"), TextField()), value))


def _at(day: date, moment: time) -> datetime:
    return datetime.combine(day, moment, UTC)


CONDITIONS: dict[str, Callable[[Any], Q]] = {
    "state": _state,
    "label": _label,
    "suggested": lambda code: Q(suggested__in=_designs(code)),
    "min_probability": lambda least: Q(probability__gte=least),
    "max_probability": lambda most: Q(probability__lte=most),
    "issuer": _issuer,
    "flag": FLAGS.__getitem__,
    "tag": lambda name: Q(pk__in=Scan.tags.through.objects.filter(tag__name=name).values("scan")),
    "person": _person,
    "since": _since,
    "until": lambda day: Q(label__created__lte=_at(day, time.max)),
    "file": _file,
    "metadata": _metadata,
    "pile": lambda pk: Q(pk__in=Pile.scans.through.objects.filter(pile=pk).values("scan")),
}
