"""How a scan looks in the API, in a fixed number of queries however many there are."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.urls import reverse
from rest_framework import serializers

from labeler.models import Scan
from labeler.suggestions import Answer, Guess
from prado.catalog import designs_with_references
from prado.models import Design, Reference


class QuadField(serializers.ListField):
    child = serializers.ListField(child=serializers.FloatField())


class GuessSerializer(serializers.Serializer[None]):
    label = serializers.CharField()  # type: ignore[assignment]  # a field may shadow Field.label
    side = serializers.CharField(allow_blank=True)
    probability = serializers.FloatField()


class SuggestionSerializer(GuessSerializer):
    title = serializers.CharField(allow_blank=True)
    issuer = serializers.CharField(allow_blank=True)
    year = serializers.IntegerField(allow_null=True)
    thumbnail = serializers.CharField(allow_null=True)


class MethodSerializer(serializers.Serializer[None]):
    known = serializers.BooleanField()
    candidates = GuessSerializer(many=True)


class NeighbourSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField()
    image = serializers.CharField()
    paired = serializers.BooleanField()


class ScanSerializer(serializers.Serializer[None]):
    """Describes `represent` to the OpenAPI schema."""

    id = serializers.IntegerField()
    version = serializers.IntegerField()
    file = serializers.CharField()
    page = serializers.IntegerField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    image = serializers.CharField()
    straightened = serializers.CharField(allow_null=True)
    quad = QuadField(allow_null=True)
    unframed = serializers.BooleanField()
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    side = serializers.CharField(allow_blank=True)
    promoted = serializers.BooleanField()
    issuer = serializers.CharField(allow_blank=True)
    year = serializers.IntegerField(allow_null=True)
    metadata = serializers.DictField(child=serializers.CharField())
    same_sheet = NeighbourSerializer(many=True)
    suggested = serializers.CharField(allow_null=True)
    twins = serializers.BooleanField()
    suggestions = SuggestionSerializer(many=True)
    methods = serializers.DictField(child=MethodSerializer())


def loaded(scans: QuerySet[Scan]) -> QuerySet[Scan]:
    parts = Prefetch("source__scans", Scan.objects.filter(box__isnull=False), "parts")
    return scans.select_related("source", "document", "label__design").prefetch_related(
        "suggestions", "source__names", parts
    )


def represent(scans: Sequence[Scan]) -> list[dict[str, Any]]:
    """`scans` come from `loaded`."""
    answers = {
        scan.pk: {row.method: row.answer for row in scan.suggestions.all()} for scan in scans
    }
    guesses = [
        guess
        for by_method in answers.values()
        for answer in by_method.values()
        for guess in answer["candidates"]
    ]
    designs = designs_with_references().in_bulk({guess["design"] for guess in guesses})
    return [_scan(scan, answers[scan.pk], designs) for scan in scans]


def represent_one(scan_id: int) -> dict[str, Any]:
    return represent(list(loaded(Scan.objects.filter(pk=scan_id))))[0]


def _scan(scan: Scan, answers: dict[str, Answer], designs: dict[int, Design]) -> dict[str, Any]:
    leading = answers.get(scan.suggested_by)
    suggestions = [_suggestion(each, designs) for each in leading["candidates"]] if leading else []
    return {
        "id": scan.pk,
        "version": scan.version,
        "file": scan.source.name,
        "page": scan.page + 1,
        "width": scan.width,
        "height": scan.height,
        "image": _image(scan),
        "straightened": scan.quad and reverse("api:scan-straightened", args=[scan.pk]),
        "quad": scan.quad,
        "unframed": scan.unframed,
        "label": scan.label and str(scan.label),
        "side": scan.label.side if scan.label else scan.side,
        "promoted": scan.promoted_to_id is not None,
        "issuer": scan.document.issuer if scan.document else "",
        "year": scan.document and scan.document.year,
        "metadata": scan.metadata,
        "same_sheet": [
            {
                "id": other.pk,
                "image": _image(other),
                "paired": scan.document_id is not None and other.document_id == scan.document_id,
            }
            for other in vars(scan.source)["parts"]
            if other.page == scan.page and other.pk != scan.pk
        ],
        "suggested": suggestions[0]["label"] if leading and leading["known"] else None,
        "twins": bool(leading and leading["twins"]),
        "suggestions": suggestions,
        "methods": {
            method: {
                "known": answer["known"],
                "candidates": [_guess(each, designs) for each in answer["candidates"]],
            }
            for method, answer in answers.items()
        },
    }


def _image(scan: Scan) -> str:
    return reverse("api:scan-image", args=[scan.pk])


def _guess(guess: Guess, designs: dict[int, Design]) -> dict[str, Any]:
    code = designs[guess["design"]].code
    return {"label": code, "side": guess["side"], "probability": guess["probability"]}


def _suggestion(guess: Guess, designs: dict[int, Design]) -> dict[str, Any]:
    def unlike(reference: Reference) -> tuple[bool, bool]:
        return reference.pk != guess["reference"], reference.side != guess["side"]

    design = designs[guess["design"]]
    # Always a shared reference, even where a promoted scan was what matched.
    shown = min(design.references.all(), key=unlike, default=None)
    return {
        **_guess(guess, designs),
        "title": design.title,
        "issuer": design.issuer_name or design.issuer,
        "year": design.year,
        "thumbnail": shown and reverse("api:reference-image", args=[shown.pk]),
    }
