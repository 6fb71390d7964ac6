"""How versions look in the API."""

from datetime import timedelta
from typing import Any

from django.urls import reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from classifier.methods import LEARNERS, cnn
from classifier.models.versions import MAX_EPOCHS, Mistake, ModelVersion, Retraining
from classifier.versions import describing, downloads, retraining
from classifier.versions.networks import is_network
from idcurate.core import jobs
from idcurate.core.api import JobSerializer
from labeler.api.schemas import GuessSerializer, QuadField
from labeler.snapshots import LARGEST_SEED
from prado.api.representation import ReferenceSerializer


class LearnerField(serializers.CharField):
    """No ChoiceField, whose schema would clash with that of the other fields called "method"."""

    def to_internal_value(self, data: Any) -> str:
        if (name := super().to_internal_value(data)) not in LEARNERS:
            raise serializers.ValidationError(f"Choose one of {', '.join(LEARNERS)}.")
        return name


class NewModelSerializer(serializers.Serializer[None]):
    method = LearnerField(default=cnn.NAME)
    seed = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_SEED)
    epochs = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MAX_EPOCHS
    )


class RetrainingSerializer(serializers.ModelSerializer[Retraining]):
    method = LearnerField(source="learner", default=cnn.NAME)
    methods = serializers.SerializerMethodField(help_text="All that can be trained")
    new_labels = serializers.SerializerMethodField()
    jobs = serializers.SerializerMethodField(help_text="Your unfinished training jobs")

    class Meta:
        model = Retraining
        fields = [
            *("method", "every_hours", "next_run", "after_labels"),
            *("methods", "new_labels", "jobs"),
        ]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        hours, first = attrs.get("every_hours"), attrs.get("next_run")
        if first and not hours:
            raise serializers.ValidationError({"every_hours": "A schedule needs its hours."})
        if hours and not first:
            first = timezone.now() + timedelta(hours=hours)
        return {"after_labels": None, **attrs, "every_hours": hours, "next_run": first}

    def get_methods(self, rule: Retraining) -> list[str]:
        return list(LEARNERS)

    def get_new_labels(self, rule: Retraining) -> int:
        return retraining.new_labels(rule)

    @extend_schema_field(JobSerializer(many=True))
    def get_jobs(self, rule: Retraining) -> Any:
        own = jobs.visible_to(self.context["request"].user)
        return JobSerializer(retraining.unfinished_jobs(rule.dataset) & own, many=True).data


class ModelSerializer(serializers.ModelSerializer[ModelVersion]):
    class Meta:
        model = ModelVersion
        fields = [
            *("id", "method", "learner", "version", "active", "verdict", "snapshot", "seed"),
            *("trained_on", "validated_on", "tested_on", "validation_accuracy", "accuracy"),
            *("preprocessing", "learned_erased", "seconds", "created"),
        ]


class CalibrationBinSerializer(serializers.Serializer[None]):
    scans = serializers.IntegerField()
    probability = serializers.FloatField()
    accuracy = serializers.FloatField()


class ModelReportSerializer(serializers.Serializer[None]):
    interval = serializers.ListField(child=serializers.FloatField(), help_text="Accuracy's, at 95%")
    class_accuracy = serializers.FloatField()
    map = serializers.FloatField()
    unknown = serializers.IntegerField()
    calibration = CalibrationBinSerializer(many=True)
    calibration_error = serializers.FloatField()


class ModelClassSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    title = serializers.CharField()
    sides = serializers.ListField(child=serializers.CharField(), help_text="None if never learned")
    tested_on = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True)


class PicturedDesignSerializer(serializers.Serializer[None]):
    label = serializers.CharField()  # type: ignore[assignment]
    references = ReferenceSerializer(many=True)


class ConfusedPairSerializer(serializers.Serializer[Any]):
    labelled = PicturedDesignSerializer()
    answered = PicturedDesignSerializer()
    scans = serializers.IntegerField()
    scan = serializers.IntegerField(help_text="One of them")


class ModelPageSerializer(ModelSerializer):
    dataset = serializers.CharField(source="dataset.name")
    snapshot_name = serializers.CharField(source="snapshot.name")
    report = ModelReportSerializer(allow_null=True, help_text="On the test split")
    classes = serializers.SerializerMethodField()
    confused = serializers.SerializerMethodField()
    is_network = serializers.SerializerMethodField()
    download = serializers.SerializerMethodField(help_text="Once it has been prepared")

    class Meta(ModelSerializer.Meta):
        fields = [
            *ModelSerializer.Meta.fields,
            *("dataset", "snapshot_name", "curves", "report", "classes", "confused"),
            *("is_network", "download"),
        ]

    @extend_schema_field(ModelClassSerializer(many=True))
    def get_classes(self, model: ModelVersion) -> Any:
        return describing.classes(model)

    @extend_schema_field(ConfusedPairSerializer(many=True))
    def get_confused(self, model: ModelVersion) -> Any:
        return ConfusedPairSerializer(describing.confused_pairs(model), many=True).data

    def get_is_network(self, model: ModelVersion) -> bool:
        return is_network(model)

    def get_download(self, model: ModelVersion) -> str | None:
        is_ready = is_network(model) and downloads.is_ready(model)
        return reverse("api:model-download", args=[model.pk]) if is_ready else None


class MistakeSerializer(serializers.ModelSerializer[Mistake]):
    split = serializers.CharField()
    label = serializers.CharField(source="design.resolved.code")  # type: ignore[assignment]
    answered = serializers.CharField(source="answered.resolved.code", allow_null=True)

    class Meta:
        model = Mistake
        fields = ["scan", "split", "label", "answered", "probability"]


class LayerSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    height = serializers.IntegerField()
    width = serializers.IntegerField()
    filters = serializers.IntegerField()
    columns = serializers.IntegerField(help_text="Filters in each row of its picture")


class InsightSerializer(GuessSerializer):
    quad = QuadField(allow_null=True)
    candidates = GuessSerializer(many=True)
    layers = LayerSerializer(many=True, allow_null=True, help_text="Null until a POST has run")


class InsightPictureSerializer(serializers.Serializer[None]):
    layer = serializers.CharField(default="", help_text="Without it, the Grad-CAM overlay")
    filter = serializers.IntegerField(default=0, min_value=1, help_text="Without it, all of them")
