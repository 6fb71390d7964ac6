"""How zones, fields and texts look in the API."""

from collections import Counter
from typing import Any

from rest_framework import serializers

from idcurate.core.text import same_key
from labeler.api.schemas import CountsSerializer, LabelledSerializer
from labeler.models import Field

MOST_FIELDS, SMALLEST_SHARE = 60, 0.005


class BoxField(serializers.ListField):
    """Left, top, right and bottom, as shares of the reference's size."""

    child = serializers.FloatField(min_value=0, max_value=1)

    def to_internal_value(self, data: Any) -> list[float]:
        box = super().to_internal_value(data)
        if len(box) != 4 or not all(box[n + 2] - box[n] >= SMALLEST_SHARE for n in (0, 1)):
            raise serializers.ValidationError("Give left, top, right and bottom, in that order.")
        return box


class ReadZoneSerializer(serializers.Serializer[None]):
    file = serializers.CharField()
    page = serializers.IntegerField()
    format = serializers.CharField(allow_null=True)
    lines = serializers.ListField(child=serializers.CharField())
    valid = serializers.BooleanField(help_text="All check digits pass")
    fields = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]
    unconfirmed = serializers.ListField(child=serializers.CharField())


class FieldSerializer(serializers.ModelSerializer[Field]):
    box = BoxField()

    class Meta:
        model = Field
        fields = ["name", "box", "is_text"]


class DrawnSerializer(serializers.Serializer[None]):
    drawn = serializers.ListField(child=FieldSerializer(), max_length=MOST_FIELDS)
    personal = serializers.ListField(
        child=BoxField(), read_only=True, help_text="Portraits and zones, which are always redacted"
    )

    def validate_drawn(self, drawn: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for name, times in Counter(same_key(each["name"]) for each in drawn).items():
            if times > 1:
                raise serializers.ValidationError(f"Two fields are called '{name}'.")
        return drawn


class ReferenceInUseSerializer(LabelledSerializer, CountsSerializer):
    id = serializers.IntegerField()
    image = serializers.CharField()
    drawn = serializers.IntegerField(help_text="How many fields it has")


class ReadingSerializer(CountsSerializer):
    zones_read = serializers.IntegerField()
    zones_valid = serializers.IntegerField()
    texts = serializers.IntegerField()
    texts_checked = serializers.IntegerField()
    unplaced = serializers.IntegerField(help_text="Scans that no reference with fields fits")
    has_ocr = serializers.BooleanField()
    references = ReferenceInUseSerializer(many=True)


class NewReadingSerializer(serializers.Serializer[None]):
    what = serializers.ChoiceField(["mrz", "text"])


class FieldTextSerializer(serializers.Serializer[None]):
    field = serializers.CharField(max_length=60)
    text = serializers.CharField(max_length=500, allow_blank=True)


class CorrectionSerializer(FieldTextSerializer):
    was = serializers.CharField(
        default=None, allow_null=True, allow_blank=True, help_text="As it was loaded"
    )


class CorrectionsSerializer(serializers.Serializer[None]):
    texts = serializers.ListField(child=CorrectionSerializer(), max_length=4 * MOST_FIELDS)


class ReadTextSerializer(FieldTextSerializer):
    confidence = serializers.FloatField()
    checked = serializers.BooleanField()
    image = serializers.CharField()


class StoredZoneSerializer(serializers.Serializer[None]):
    issuer = serializers.CharField()
    category = serializers.CharField()
    text = serializers.DictField(
        child=serializers.CharField(), allow_null=True, help_text="If it is kept, for reviewers"
    )


class ScanTextSerializer(serializers.Serializer[None]):
    zone = StoredZoneSerializer(allow_null=True)
    texts = ReadTextSerializer(many=True)
