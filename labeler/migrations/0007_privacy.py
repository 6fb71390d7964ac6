import uuid

import django.core.validators
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeler", "0006_odd_step"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("request", "Request"),
                            ("retention", "Retention"),
                            ("deletion", "The dataset was deleted"),
                            ("replay", "Replayed from the ledger"),
                        ],
                        max_length=10,
                    ),
                ),
                ("person", models.CharField(max_length=150)),
                ("marks", models.JSONField()),
                ("deletes", models.PositiveBigIntegerField(blank=True, null=True)),
                ("copies", models.JSONField(blank=True, null=True)),
                ("counts", models.JSONField(default=dict)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.AddField(
            model_name="dataset",
            name="legal_hold",
            field=models.BooleanField(default=False, help_text="Nothing is erased or moved away."),
        ),
        migrations.AddField(
            model_name="dataset",
            name="retention_days",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Scans are erased this long after they were imported.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(36600),
                ],
            ),
        ),
        migrations.AddField(
            model_name="export",
            name="sha256",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="source",
            name="imported",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["dataset", "imported"], name="by_age"),
        ),
        migrations.AddField(
            model_name="erasure",
            name="datasets",
            field=models.ManyToManyField(related_name="erasures", to="labeler.dataset"),
        ),
    ]
