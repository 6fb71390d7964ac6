"""How designs look in the API."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from prado import editing, explorer
from prado.models import Design, DetailPicture, Reference


class ReferenceSerializer(serializers.ModelSerializer[Reference]):
    image = serializers.SerializerMethodField()
    is_scan = serializers.SerializerMethodField(help_text="A scan that its dataset shares")

    class Meta:
        model = Reference
        fields = ["id", "side", "caption", "is_thumbnail", "is_scan", "image"]
        read_only_fields = ["caption", "is_thumbnail"]

    def get_is_scan(self, reference: Reference) -> bool:
        return reference.shared_by is not None

    def get_image(self, reference: Reference) -> str:
        return reverse(f"api:{reference.image_route}", args=[reference.pk])


class DetailPictureSerializer(serializers.ModelSerializer[DetailPicture]):
    image = serializers.SerializerMethodField()

    class Meta:
        model = DetailPicture
        fields = ["id", "is_feature", "section", "caption", "light", "remark", "image"]

    def get_image(self, picture: DetailPicture) -> str:
        return reverse("api:detail-image", args=[picture.pk])


class DesignSerializer(serializers.ModelSerializer[Design]):
    code = serializers.CharField()
    references = ReferenceSerializer(many=True, read_only=True)

    class Meta:
        model = Design
        fields = [
            *("code", "title", "issuer", "issuer_name", "category", "type"),
            *("year", "first_issued", "withdrawn", "retired", "references"),
        ]
        extra_kwargs = {"year": {"min_value": 1800, "max_value": 2999}}

    def create(self, validated_data: dict[str, Any]) -> Design:
        code = editing.new_code(validated_data.pop("code"))
        return editing.update(Design(code=code), **validated_data)


class DesignPageSerializer(DesignSerializer):
    code = serializers.CharField(read_only=True)
    is_local = serializers.BooleanField(read_only=True)
    merged_into = serializers.SlugRelatedField[Design](slug_field="code", read_only=True)
    aliases = serializers.SlugRelatedField[Design](slug_field="code", read_only=True, many=True)
    detail_pictures = DetailPictureSerializer(many=True, read_only=True)
    versions = serializers.SerializerMethodField()

    class Meta(DesignSerializer.Meta):
        fields = [
            *DesignSerializer.Meta.fields,
            *("category_name", "type_name", "is_local", "merged_into", "aliases"),
            *("details", "detail_pictures", "versions"),
        ]

    @extend_schema_field(DesignSerializer(many=True))
    def get_versions(self, design: Design) -> Any:
        return DesignSerializer(explorer.versions(design), many=True).data

    def update(self, instance: Design, validated_data: dict[str, Any]) -> Design:
        return editing.update(instance, **validated_data)
