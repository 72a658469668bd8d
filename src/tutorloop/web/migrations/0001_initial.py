import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import tutorloop.web.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("sessions", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("username", models.CharField(max_length=40, unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("teacher", "Teacher"),
                            ("assistant", "Assistant"),
                            ("student", "Student"),
                        ],
                        max_length=10,
                    ),
                ),
                ("is_active", models.BooleanField(default=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("lessons", "Lessons"),
                            ("quiz", "Quiz"),
                            ("pretest", "Pre-test"),
                            ("posttest", "Post-test"),
                            ("diagnostic", "Diagnostic"),
                        ],
                        max_length=10,
                    ),
                ),
                ("lessons", tutorloop.web.models.fields.JsonField()),
                ("opens", models.DateTimeField(blank=True, null=True)),
                ("due", models.DateTimeField(blank=True, null=True)),
                ("minutes", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "counts",
                    models.CharField(
                        choices=[
                            ("first", "The first run"),
                            ("latest", "The latest run"),
                            ("best", "The best run of each question"),
                        ],
                        default="first",
                        max_length=10,
                    ),
                ),
                ("everyone", models.BooleanField(default=True)),
            ],
            options={
                "ordering": [models.OrderBy(models.F("due"), nulls_last=True), "id"],
            },
        ),
        migrations.CreateModel(
            name="Classroom",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("time_zone", models.CharField(max_length=64)),
                ("code", models.CharField(max_length=8, unique=True)),
                ("code_expires", models.DateTimeField()),
                ("archived", models.BooleanField(default=False)),
                ("simulated", models.BooleanField(default=False)),
                ("pacing", models.CharField(default="default", max_length=10)),
                ("tactics", models.CharField(default="default", max_length=10)),
                ("worth", models.PositiveIntegerField(default=150)),
                ("worded", models.BooleanField(default=True)),
                (
                    "previous",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="web.classroom"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("turn", models.IntegerField()),
                ("active", models.FloatField()),
                ("closes", models.FloatField(null=True)),
                ("pretest", models.FloatField(null=True)),
                ("state", models.TextField()),
                ("sheet", models.TextField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("school_id", models.CharField(blank=True, max_length=100)),
                ("login_digest", models.CharField(blank=True, db_index=True, max_length=64)),
                ("extra_time", models.PositiveIntegerField(default=0)),
                ("joined", models.DateTimeField(auto_now_add=True)),
                ("active", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="Setting",
            fields=[
                ("name", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("facts", tutorloop.web.models.fields.JsonField()),
                ("expires", models.FloatField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("title", models.TextField()),
                ("lessons", models.IntegerField()),
                ("files", tutorloop.web.models.fields.JsonField()),
                ("media", tutorloop.web.models.fields.JsonField()),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("interests", models.TextField()),
                ("styles", models.TextField()),
                ("strategy", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="web.assignment",
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("line_item", models.TextField()),
                ("sends_score", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Context",
            fields=[
                (
                    "classroom",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="web.classroom",
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("members_url", models.TextField()),
                ("synced", models.DateTimeField(null=True)),
                ("problem", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="classroom",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="web.classroom",
            ),
        ),
        migrations.CreateModel(
            name="AddedClass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("name", models.CharField(max_length=60)),
                ("kind", models.CharField(max_length=6)),
                ("feedback", models.TextField()),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="added_classes",
                        to="web.classroom",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Progress",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="web.conversation",
                    ),
                ),
                ("title", models.TextField()),
                ("counts", models.BooleanField(default=True)),
                ("started", models.FloatField()),
                ("active", models.FloatField(db_index=True)),
                ("finished", models.FloatField(null=True)),
                ("completion", models.FloatField(default=0)),
                ("first", models.FloatField(default=0)),
                ("latest", models.FloatField(default=0)),
                ("best", models.FloatField(default=0)),
                ("struggle", models.IntegerField(default=0)),
                ("question", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                ("slug", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("guests", models.BooleanField(default=False)),
                ("uploaded", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="web.version"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="conversation",
            name="course",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, to="web.course"
            ),
        ),
        migrations.CreateModel(
            name="Condition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("pacing", models.CharField(max_length=10)),
                ("tactics", models.CharField(max_length=10)),
                ("format", models.CharField(blank=True, max_length=10)),
                ("styles", models.BooleanField(default=False)),
                ("link", models.URLField(blank=True, max_length=1000)),
                (
                    "course",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.course"),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="classroom",
            name="course",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.course"),
        ),
        migrations.CreateModel(
            name="Forecast",
            fields=[
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="web.enrolment",
                    ),
                ),
                ("predicted", models.FloatField()),
                ("parts", tutorloop.web.models.fields.JsonField()),
            ],
        ),
        migrations.CreateModel(
            name="Knowledge",
            fields=[
                (
                    "student",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="web.enrolment",
                    ),
                ),
                ("mastery", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="enrolment",
            name="classroom",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="enrolments",
                to="web.classroom",
            ),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="students",
            field=models.ManyToManyField(related_name="chosen_for", to="web.enrolment"),
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("turn", models.IntegerField()),
                ("question", models.TextField()),
                ("text", models.TextField()),
                ("wording", models.TextField()),
                ("values", tutorloop.web.models.fields.JsonField()),
                ("verdict", models.CharField(max_length=12)),
                ("tag", models.TextField()),
                ("batch", models.IntegerField(null=True)),
                (
                    "classroom",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="web.classroom",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="web.enrolment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("at", models.FloatField(db_index=True)),
            ],
            options={
                "indexes": [models.Index(fields=["key", "at"], name="failures_by_key")],
            },
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("text", models.TextField()),
                ("name", models.TextField()),
                ("right", models.BooleanField()),
                ("credit", models.FloatField()),
                ("batch", models.IntegerField()),
                ("by", models.IntegerField()),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="web.classroom",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.answer"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Platform",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("issuer", models.CharField(max_length=500)),
                ("client_id", models.CharField(max_length=500)),
                ("login_url", models.CharField(max_length=1000)),
                ("token_url", models.CharField(max_length=1000)),
                ("keys_url", models.CharField(max_length=1000)),
                ("audience", models.CharField(blank=True, max_length=1000)),
                ("deployments", models.TextField(blank=True)),
                ("enabled", models.BooleanField(default=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "client_id"), name="one_client")
                ],
            },
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sections",
                        to="web.classroom",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("teacher", "Teacher"),
                            ("assistant", "Assistant"),
                            ("student", "Student"),
                        ],
                        max_length=10,
                    ),
                ),
                ("whole_class", models.BooleanField()),
                ("expires", models.DateTimeField()),
                (
                    "classroom",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.classroom"
                    ),
                ),
                ("sections", models.ManyToManyField(to="web.section")),
            ],
        ),
        migrations.AddField(
            model_name="enrolment",
            name="section",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="web.section",
            ),
        ),
        migrations.CreateModel(
            name="Dates",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("opens", models.DateTimeField(null=True)),
                ("due", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="dates",
                        to="web.assignment",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.enrolment"
                    ),
                ),
                (
                    "section",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.section"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Staff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("teaches", models.BooleanField()),
                ("whole_class", models.BooleanField(default=True)),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="staff",
                        to="web.classroom",
                    ),
                ),
                ("sections", models.ManyToManyField(to="web.section")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=100)),
                ("status", models.CharField(default="draft", max_length=6)),
                ("consent", models.TextField(max_length=10000)),
                ("guardian", models.BooleanField(default=True)),
                ("screening", models.TextField(blank=True, max_length=3000)),
                ("pretest", models.TextField()),
                ("ceiling", models.PositiveIntegerField(blank=True, null=True)),
                ("lessons", tutorloop.web.models.fields.JsonField()),
                (
                    "design",
                    models.CharField(
                        choices=[
                            ("student", "Each student gets one condition"),
                            ("class", "Each class gets one condition"),
                            ("both", "Each student gets both, in a random order"),
                        ],
                        default="student",
                        max_length=7,
                    ),
                ),
                ("posttest", models.TextField()),
                ("delay_days", models.PositiveIntegerField(blank=True, null=True)),
                ("least_minutes", models.PositiveIntegerField(blank=True, null=True)),
                ("survey", models.TextField(blank=True, max_length=10000)),
                ("seed", models.BigIntegerField(default=0)),
                ("assigned", models.IntegerField(default=0)),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="own_studies",
                        to="web.classroom",
                    ),
                ),
                ("classrooms", models.ManyToManyField(related_name="studies", to="web.classroom")),
                (
                    "version",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="web.version"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("left", models.CharField(blank=True, max_length=12)),
                ("guardian", models.BooleanField(null=True)),
                ("screened", models.BooleanField(default=False)),
                ("answers", tutorloop.web.models.fields.JsonField(null=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "condition",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.condition"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participations",
                        to="web.enrolment",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="web.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="condition",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="conditions",
                to="web.study",
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="web.conversation"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="sessions.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("text", models.TextField()),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trail",
                        to="web.classroom",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.enrolment"
                    ),
                ),
            ],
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
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("calls", models.IntegerField(default=1)),
                (
                    "classroom",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="web.classroom"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="web.enrolment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="releases",
                        to="web.course",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="web.version"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="conversation",
            name="version",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, to="web.version"
            ),
        ),
        migrations.AddField(
            model_name="condition",
            name="version",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="web.version"
            ),
        ),
        migrations.CreateModel(
            name="Unsent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("changes", models.IntegerField()),
                ("due", models.FloatField(db_index=True)),
                ("tries", models.IntegerField()),
                ("problem", models.TextField()),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="web.enrolment"
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="web.link"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="link",
            name="context",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="links", to="web.context"
            ),
        ),
        migrations.AddField(
            model_name="context",
            name="platform",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="web.platform"),
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=16)),
                ("started", models.FloatField()),
                ("left", models.FloatField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="web.participant",
                    ),
                ),
                (
                    "work",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="web.progress"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="progress",
            name="assignment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="work",
                to="web.assignment",
            ),
        ),
        migrations.AddField(
            model_name="progress",
            name="condition",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, to="web.condition"
            ),
        ),
        migrations.AddField(
            model_name="progress",
            name="student",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="work", to="web.enrolment"
            ),
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("distress", "May be in distress"),
                            ("question", "Asks"),
                            ("dispute", "Thinks they were right"),
                            ("marked", "Marked"),
                        ],
                        max_length=10,
                    ),
                ),
                ("turn", models.IntegerField()),
                ("question", models.TextField()),
                ("text", models.TextField()),
                ("context", models.TextField()),
                ("at", models.FloatField()),
                ("open", models.BooleanField(default=True)),
                ("answer", models.TextField()),
                ("answered_before", models.IntegerField(null=True)),
                ("unread", models.BooleanField(default=False)),
                ("markable", models.BooleanField()),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="web.enrolment",
                    ),
                ),
                (
                    "work",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="web.progress",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("turn", models.IntegerField()),
                ("question", models.TextField()),
                ("skills", models.TextField()),
                ("correct", models.BooleanField(null=True)),
                ("ease", models.FloatField()),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="web.enrolment",
                    ),
                ),
                (
                    "work",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="web.progress",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="answer",
            name="work",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="web.progress",
            ),
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("text", models.TextField()),
                ("deleted", models.BooleanField(default=False)),
                ("basis", models.CharField(max_length=64)),
                ("at", models.DateTimeField(auto_now=True)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafts",
                        to="web.course",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("course", "name"), name="one_draft")
                ],
            },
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
                ("question", models.TextField()),
                ("data", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="web.conversation",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["conversation", "question"], name="events_by_question")
                ],
            },
        ),
        migrations.CreateModel(
            name="Fitted",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("basis", models.TextField()),
                ("report", tutorloop.web.models.fields.JsonField()),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("data", models.BinaryField()),
                (
                    "classroom",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fitted",
                        to="web.classroom",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("classroom", "name"), name="one_model")
                ],
            },
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("provider", models.CharField(max_length=600)),
                ("subject", models.CharField(max_length=255)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("provider", "subject"), name="one_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("point", models.CharField(max_length=12)),
                ("subject", models.TextField()),
                ("action", models.CharField(max_length=20)),
                (
                    "classroom",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pins",
                        to="web.classroom",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("classroom", "point", "subject"), name="one_pin"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lesson", models.TextField()),
                ("card", tutorloop.web.models.fields.JsonField()),
                ("due", models.DateTimeField()),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="web.enrolment",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("student", "lesson"), name="one_card")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="enrolment",
            constraint=models.UniqueConstraint(fields=("classroom", "user"), name="one_seat"),
        ),
        migrations.AddConstraint(
            model_name="staff",
            constraint=models.UniqueConstraint(fields=("classroom", "user"), name="one_post"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("study", "student"), name="one_part"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("conversation", "number"), name="one_turn"),
        ),
        migrations.AddConstraint(
            model_name="usage",
            constraint=models.UniqueConstraint(
                fields=("classroom", "day", "student"), name="one_day"
            ),
        ),
        migrations.AddConstraint(
            model_name="unsent",
            constraint=models.UniqueConstraint(fields=("link", "student"), name="one_grade"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("context", "key"), name="one_link"),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(fields=("participant", "stage"), name="one_visit"),
        ),
        migrations.AddConstraint(
            model_name="progress",
            constraint=models.UniqueConstraint(
                condition=models.Q(("counts", True)),
                fields=("assignment", "student"),
                name="one_go",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["classroom", "batch", "verdict"], name="answers_waiting"),
        ),
    ]
