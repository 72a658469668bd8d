from django.db import migrations, models

import tutorloop.web.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="evidence",
            name="correct",
        ),
        migrations.AddField(
            model_name="answer",
            name="settled",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="answers",
            field=models.CharField(
                choices=[
                    ("when closed", "When Closed"),
                    ("released", "Released"),
                    ("held", "Held"),
                ],
                default="when closed",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="classroom",
            name="has_roster",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="approved",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="evidence",
            name="credit",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="evidence",
            name="places",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="flag",
            name="handled",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="progress",
            name="paused",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="progress",
            name="stopped",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="progress",
            name="waiting",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="review",
            name="finishes",
            field=tutorloop.web.models.fields.JsonField(default=list),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["user", "closes"], name="quizzes_by_user"),
        ),
        migrations.AddIndex(
            model_name="progress",
            index=models.Index(
                condition=models.Q(("finished", None)), fields=["finished"], name="unfinished"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("work", "turn"), name="one_answer"),
        ),
    ]
