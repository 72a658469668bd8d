import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Course",
            fields=[
                ("slug", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("guests", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("title", models.TextField()),
                ("lessons", models.IntegerField()),
                ("files", models.JSONField()),
                ("media", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("token_hash", models.CharField(max_length=64)),
                ("turn", models.IntegerField()),
                ("state", models.TextField()),
                (
                    "course",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.course"),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="web.version"
                    ),
                ),
            ],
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
                ("turn", models.IntegerField()),
                ("kind", models.CharField(max_length=20)),
                ("data", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="web.conversation"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="course",
            name="version",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.version"),
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("text", models.TextField()),
                ("jump", models.TextField()),
                ("response", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="web.conversation",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("conversation", "number"), name="one_turn")
                ],
            },
        ),
    ]
