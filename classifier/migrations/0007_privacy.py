from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("classifier", "0006_spot_checks"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelversion",
            name="hashes",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="learned_erased",
            field=models.BooleanField(
                default=False, verbose_name="learned from a scan that was erased"
            ),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="shared_scans",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="shared_scans",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
