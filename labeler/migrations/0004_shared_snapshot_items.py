from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import F, OuterRef, Subquery, Value
from django.db.models.functions import Cast, Concat

import labeler.models.snapshots


def give_each_item_its_own_span(apps: Any, schema_editor: Any) -> None:
    snapshots = apps.get_model("labeler", "Snapshot").objects
    designs = apps.get_model("prado", "Design").objects
    snapshots.update(name=Concat(Value("snapshot-"), Cast("pk", models.CharField())))
    apps.get_model("labeler", "SnapshotItem").objects.update(
        dataset=Subquery(snapshots.filter(pk=OuterRef("snapshot")).values("dataset")),
        label=Subquery(designs.filter(pk=OuterRef("design")).values("code")),
        since=F("snapshot"),
        until=F("snapshot") + 1,
        group=F("scan"),
        metadata={},
    )


def added(model: str, name: str, field: Any) -> migrations.AddField:
    return migrations.AddField(model, name, field, preserve_default=False)


def dataset(**options: Any) -> Any:
    return models.ForeignKey(
        db_index=False,
        on_delete=django.db.models.deletion.CASCADE,
        related_name="+",
        to="labeler.dataset",
        **options,
    )


class Migration(migrations.Migration):
    dependencies = [("labeler", "0003_automatic_state")]

    operations = [
        migrations.AddField("export", "options", models.JSONField(default=dict)),
        added("snapshot", "name", models.CharField(default="", max_length=80)),
        migrations.AddField(
            "snapshot", "shares", models.JSONField(default=labeler.models.snapshots.default_shares)
        ),
        migrations.AddField(
            "snapshot",
            "automatic",
            models.BooleanField(default=False, verbose_name="holds automatic labels too"),
        ),
        migrations.AddField("snapshot", "counts", models.JSONField(default=dict)),
        migrations.AddField("snapshotitem", "dataset", dataset(null=True)),
        added("snapshotitem", "since", models.PositiveBigIntegerField(default=0)),
        migrations.AddField(
            "snapshotitem", "until", models.PositiveBigIntegerField(blank=True, null=True)
        ),
        migrations.AddField("snapshotitem", "erased", models.BooleanField(default=False)),
        added("snapshotitem", "label", models.CharField(default="", max_length=120)),
        added(
            "snapshotitem",
            "given_by",
            models.CharField(
                choices=[("person", "Person"), ("import", "Import"), ("model", "Model")],
                default="person",
                max_length=6,
            ),
        ),
        added("snapshotitem", "group", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("snapshotitem", "quad", models.JSONField(blank=True, null=True)),
        migrations.AddField("snapshotitem", "metadata", models.JSONField(blank=True, null=True)),
        migrations.RunPython(give_each_item_its_own_span),
        migrations.RemoveField("snapshotitem", "snapshot"),
        migrations.AlterField("snapshotitem", "dataset", dataset()),
        migrations.AlterField(
            "snapshotitem",
            "design",
            models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="prado.design",
            ),
        ),
        migrations.AlterField(
            "snapshotitem",
            "scan",
            models.ForeignKey(
                db_constraint=False,
                on_delete=labeler.models.snapshots.leave_tombstone,
                related_name="+",
                to="labeler.scan",
            ),
        ),
        migrations.AlterField(
            "snapshotitem",
            "split",
            models.CharField(
                blank=True,
                choices=[("train", "Train"), ("validation", "Validation"), ("test", "Test")],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            "snapshotitem", models.Index(fields=["dataset", "scan"], name="items_by_scan")
        ),
        migrations.AddConstraint(
            "snapshot", models.UniqueConstraint(fields=("dataset", "name"), name="snapshot_named")
        ),
    ]
