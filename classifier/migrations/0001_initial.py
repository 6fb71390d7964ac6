from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="IndexBase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("features_version", models.CharField(max_length=100)),
                ("folder", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="MatcherFit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("features_version", models.CharField(max_length=100)),
                ("calibration", models.JSONField()),
                ("labels", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(max_length=40)),
                ("version", models.PositiveIntegerField()),
                ("active", models.BooleanField(default=False)),
                ("classes", models.JSONField()),
                ("preprocessing", models.CharField(max_length=100)),
                ("backbone", models.CharField(max_length=200)),
                ("folder", models.CharField(max_length=200)),
                ("trained_on", models.PositiveIntegerField(verbose_name="training scans")),
                ("tested_on", models.PositiveIntegerField(verbose_name="test scans")),
                ("validation_accuracy", models.FloatField(blank=True, null=True)),
                (
                    "accuracy",
                    models.FloatField(blank=True, null=True, verbose_name="test accuracy"),
                ),
                ("seconds", models.FloatField()),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "model",
            },
        ),
    ]
