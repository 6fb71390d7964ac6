"""Describes `representation` to the OpenAPI schema."""

from rest_framework import serializers

from labeler.models import State


class QuadField(serializers.ListField):
    child = serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2)


class LabelledSerializer(serializers.Serializer[None]):
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]  # shadows Field.label
    side = serializers.CharField(allow_blank=True)


class GuessSerializer(LabelledSerializer):
    probability = serializers.FloatField()


class OpinionSerializer(LabelledSerializer):
    person = serializers.CharField()


class AboutDesignSerializer(serializers.Serializer[None]):
    title = serializers.CharField(allow_blank=True)
    issuer = serializers.CharField(allow_blank=True)
    issuer_name = serializers.CharField(allow_blank=True)
    category = serializers.CharField(allow_blank=True)
    year = serializers.IntegerField(allow_null=True)


class SuggestionSerializer(GuessSerializer, AboutDesignSerializer):
    thumbnail = serializers.CharField(allow_null=True)


class SidePictureSerializer(serializers.Serializer[None]):
    side = serializers.CharField(allow_blank=True)
    image = serializers.CharField()


class OfferedDesignSerializer(AboutDesignSerializer):
    code = serializers.CharField()
    references = SidePictureSerializer(many=True)


class MethodSerializer(serializers.Serializer[None]):
    known = serializers.BooleanField()
    candidates = GuessSerializer(many=True)


class BriefScanSerializer(LabelledSerializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.CharField(help_text=", ".join(State.values))
    automatic = serializers.BooleanField(help_text="Whether the label is an automatic one")
    file = serializers.CharField()
    page = serializers.IntegerField()
    image = serializers.CharField()
    straightened = serializers.CharField(allow_null=True)
    suggested = serializers.CharField(allow_null=True)
    suggested_side = serializers.CharField(allow_blank=True)
    probability = serializers.FloatField(allow_null=True)


class PartnerSerializer(BriefScanSerializer):
    paired = serializers.BooleanField()


class ScanSerializer(BriefScanSerializer):
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    quad = QuadField(allow_null=True)
    unframed = serializers.BooleanField()
    for_testing = serializers.BooleanField()
    odd = serializers.BooleanField()
    gold = serializers.BooleanField()
    promoted = serializers.BooleanField()
    shared = serializers.BooleanField(help_text="Whether its reference serves every dataset")
    note = serializers.CharField(allow_blank=True)
    tags = serializers.ListField(child=serializers.CharField())
    issuer = serializers.CharField(allow_blank=True)
    year = serializers.IntegerField(allow_null=True)
    metadata = serializers.DictField(child=serializers.CharField())
    partners = PartnerSerializer(many=True)
    opinions = OpinionSerializer(many=True, help_text="On a conflict, for reviewers")
    twins = serializers.BooleanField()
    suggestions = SuggestionSerializer(many=True)
    methods = serializers.DictField(child=MethodSerializer())


class CountsSerializer(serializers.Serializer[None]):
    scans = serializers.IntegerField()
