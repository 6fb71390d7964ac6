import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("classifier", "0001_initial"),
        ("labeler", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="matcherfit",
            name="dataset",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, to="labeler.dataset"
            ),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="model_versions",
                to="labeler.dataset",
            ),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="snapshot",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, to="labeler.snapshot"
            ),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                fields=("dataset", "method", "version"), name="numbered"
            ),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("active", True)),
                fields=("dataset", "method"),
                name="one_active",
            ),
        ),
    ]
