from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeler", "0005_counting_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="scan",
            name="odd_step",
            field=models.CharField(blank=True, max_length=60),
        ),
    ]
