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
                ("category_name", models.CharField(blank=True, max_length=200)),
                ("type", models.CharField(blank=True, max_length=1)),
                ("type_name", models.CharField(blank=True, max_length=200)),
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
                ("details", models.JSONField(blank=True, default=list, editable=False)),
                (
                    "withdrawn",
                    models.BooleanField(
                        default=False, editable=False, verbose_name="no longer listed by PRADO"
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(default=False, help_text="Neither suggested nor offered."),
                ),
                ("search_text", models.TextField(editable=False)),
                ("updated", models.DateTimeField(auto_now=True, db_index=True)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="aliases",
                        to="prado.design",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DetailPicture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("file", models.CharField(max_length=200)),
                (
                    "number",
                    models.CharField(
                        blank=True, max_length=20, verbose_name="PRADO's image number"
                    ),
                ),
                ("caption", models.CharField(blank=True, max_length=200)),
                ("is_feature", models.BooleanField(default=True)),
                ("section", models.CharField(blank=True, max_length=200)),
                ("light", models.CharField(blank=True, max_length=50)),
                ("remark", models.TextField(blank=True)),
                (
                    "design",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="detail_pictures",
                        to="prado.design",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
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
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("file", models.CharField(max_length=200)),
                (
                    "number",
                    models.CharField(
                        blank=True, max_length=20, verbose_name="PRADO's image number"
                    ),
                ),
                ("caption", models.CharField(blank=True, max_length=200)),
                (
                    "side",
                    models.CharField(
                        blank=True, choices=[("recto", "Recto"), ("verso", "Verso")], max_length=5
                    ),
                ),
                ("is_thumbnail", models.BooleanField(default=False)),
                ("is_blank", models.BooleanField(default=False, editable=False)),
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
                (
                    "origin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="own_references",
                        to="prado.design",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("private_to", None)),
                        fields=("origin", "sha256"),
                        name="one_shared_reference_per_picture",
                    )
                ],
            },
        ),
    ]
