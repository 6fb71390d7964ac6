from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0002_training_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="interruptions",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="user",
            name="identity",
            field=models.CharField(blank=True, max_length=600, null=True, unique=True),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("person", models.CharField(max_length=150)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("view", "View"),
                            ("export", "Export"),
                            ("download", "Download"),
                            ("erase", "Erase"),
                            ("retention", "Retention"),
                            ("backup", "Backup"),
                            ("restore", "Restore"),
                        ],
                        max_length=10,
                    ),
                ),
                ("dataset", models.PositiveBigIntegerField(blank=True, db_index=True, null=True)),
                ("scan", models.PositiveBigIntegerField(blank=True, db_index=True, null=True)),
                ("details", models.JSONField(default=dict)),
            ],
            options={
                "verbose_name": "audit log entry",
                "verbose_name_plural": "audit log",
                "indexes": [models.Index(fields=["action", "dataset"], name="by_action")],
            },
        ),
    ]
