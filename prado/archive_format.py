"""The manifest of a catalog archive: the same serializers write it and check it."""

from typing import Any

from rest_framework import serializers

from idcurate.core.errors import UsageError
from prado.codes import MAX_CODE_LENGTH, checked_code
from prado.models import Design, DetailPicture, Reference
from prado.picture_files import holds_thumbnail

MANIFEST = "idcurate-catalog.json"
FORMAT = 1
FULL, THUMBNAILS = "pictures", "thumbnails"
DESCRIBING = (
    *("title", "issuer", "issuer_name", "category", "category_name", "type", "type_name"),
    *("year", "first_issued", "details"),
)


def member_name(row: Reference | DetailPicture) -> str:
    return f"{THUMBNAILS if holds_thumbnail(row) else FULL}/{row.sha256}"


class CodeField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return checked_code(super().to_internal_value(data))
        except UsageError as error:
            raise serializers.ValidationError(str(error)) from error


class MemberField(serializers.RegexField):
    def __init__(self) -> None:
        super().__init__(rf"\A({FULL}|{THUMBNAILS})/[0-9a-f]{{64}}\Z")

    def get_attribute(self, instance: Any) -> str:
        return member_name(instance)


class ReferenceEntry(serializers.ModelSerializer[Reference]):
    file = MemberField()

    class Meta:
        model = Reference
        fields = ["file", "number", "caption", "side", "is_thumbnail"]


class DetailEntry(serializers.ModelSerializer[DetailPicture]):
    file = MemberField()
    is_feature = serializers.BooleanField()

    class Meta:
        model = DetailPicture
        fields = ["file", "number", "caption", "is_feature", "section", "light", "remark"]


class SectionEntry(serializers.Serializer[None]):
    def get_fields(self) -> dict[str, Any]:
        """Not declared, since a serializer has its own attribute named `fields`."""
        text = serializers.CharField(allow_blank=True)
        pair = serializers.ListField(child=text, min_length=2, max_length=2)
        return {
            "heading": serializers.CharField(allow_blank=True),
            "fields": serializers.ListField(child=pair),
        }


class DesignEntry(serializers.ModelSerializer[Design]):
    code = CodeField(max_length=MAX_CODE_LENGTH)
    merged_into = CodeField(max_length=MAX_CODE_LENGTH, allow_null=True, default=None)
    year = serializers.IntegerField(min_value=0, max_value=32767, allow_null=True, default=None)
    withdrawn = serializers.BooleanField(default=False)
    details = SectionEntry(many=True, default=list)
    references = ReferenceEntry(many=True, source="shared_references", default=list)
    detail_pictures = DetailEntry(many=True, default=list)

    class Meta:
        model = Design
        fields = [
            *("code", *DESCRIBING, "withdrawn", "retired", "merged_into"),
            *("references", "detail_pictures"),
        ]
