import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeler", "0007_privacy"),
        ("prado", "0004_private_designs"),
    ]

    operations = [
        migrations.CreateModel(
            name="Zone",
            fields=[
                (
                    "scan",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="zone",
                        serialize=False,
                        to="labeler.scan",
                    ),
                ),
                ("basis", models.CharField(max_length=40)),
                ("digest", models.CharField(blank=True, db_index=True, max_length=32)),
                ("issuer", models.CharField(blank=True, max_length=3)),
                ("category", models.CharField(blank=True, max_length=1)),
                ("text", models.JSONField(blank=True, null=True)),
            ],
        ),
        migrations.AddField(
            model_name="dataset",
            name="keeps_zone_text",
            field=models.BooleanField(
                default=False, help_text="Keep the names and numbers of machine-readable zones."
            ),
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                (
                    "scan",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="placement",
                        serialize=False,
                        to="labeler.scan",
                    ),
                ),
                ("basis", models.CharField(max_length=40)),
                ("quad", models.JSONField(null=True)),
                ("personal", models.JSONField(default=list)),
                ("is_read", models.BooleanField(default=False)),
                (
                    "reference",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="prado.reference",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Field",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("box", models.JSONField()),
                (
                    "is_text",
                    models.BooleanField(default=True, help_text="Otherwise it is only redacted."),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fields",
                        to="labeler.dataset",
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fields",
                        to="prado.reference",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("dataset", "reference", "name"), name="each_field_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("field", models.CharField(max_length=60)),
                ("quad", models.JSONField()),
                ("text", models.TextField(blank=True)),
                ("confidence", models.FloatField()),
                ("checked", models.BooleanField(default=False)),
                (
                    "scan",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="labeler.scan",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "indexes": [models.Index(fields=["checked", "scan"], name="to_check")],
                "constraints": [
                    models.UniqueConstraint(fields=("scan", "field"), name="one_text_each")
                ],
            },
        ),
    ]
