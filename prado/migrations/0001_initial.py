import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Design",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=120, unique=True)),
                ("key", models.TextField(editable=False, unique=True)),
                ("title", models.CharField(blank=True, max_length=500)),
                ("issuer", models.CharField(blank=True, db_index=True, max_length=20)),
                ("issuer_name", models.CharField(blank=True, max_length=200)),
                ("category", models.CharField(blank=True, max_length=1)),
                ("type", models.CharField(blank=True, max_length=1)),
                (
                    "year",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, verbose_name="first issued in"
                    ),
                ),
                (
                    "first_issued",
                    models.DateField(blank=True, null=True, verbose_name="first issued on"),
                ),
                ("search_text", models.TextField(editable=False)),
                ("updated", models.DateTimeField(auto_now=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "side",
                    models.CharField(
                        blank=True, choices=[("recto", "Recto"), ("verso", "Verso")], max_length=5
                    ),
                ),
                ("sha256", models.CharField(max_length=64)),
                ("file", models.CharField(max_length=200)),
                (
                    "private_to",
                    models.PositiveBigIntegerField(blank=True, db_index=True, null=True),
                ),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "design",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="references",
                        to="prado.design",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("private_to", None)),
                        fields=("design", "sha256"),
                        name="one_shared_reference_per_picture",
                    )
                ],
            },
        ),
    ]
