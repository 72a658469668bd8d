"""Finds a fitted model by columns and a job by its function, where both had made-up names."""

import re
from typing import Any

from django.db import migrations, models
from django.db.models import CASCADE, CharField, ForeignKey
from django.db.models.functions import Coalesce

_RENAMED = {
    "Course": "StoredCourse",
    "Failure": "FailedAttempt",
    "Fitted": "FittedModel",
    "Profile": "StoredProfile",
    "Section": "ClassSection",
    "Trail": "AuditEntry",
    "Turn": "StoredTurn",
    "Unsent": "UnsentGrade",
}
_JOBS = {
    "knowledge.refit": "mastery.training.refit_tracer",
    "knowledge.fit_exam": "mastery.training.fit_forecaster",
    "knowledge.forecast": "mastery.training.forecast",
    "teaching.pace": "teaching.training.refit_pacing",
    "teaching.tactics": "teaching.training.refit_tactics",
    "text.prepare": "labelling.training.prepare",
    "text.question": "labelling.training.refit_question",
    "text.shared": "labelling.training.refit_shared",
    "text.tune": "labelling.training.tune_entailment",
    "text.sweep": "labelling.training.delete_unused_files",
}
_NAME = re.compile(r"(?:study condition (\d+) |study (\d+) )?(?:text (.*#.*)|(.*))", re.S)


def convert(apps: Any, editor: Any) -> None:
    def table(name: str) -> Any:
        return apps.get_model(name).objects.using(editor.connection.alias)

    for number, name in list(table("web.FittedModel").values_list("id", "kind")):
        condition, study, question, kind = _NAME.findall(name)[0]
        table("web.FittedModel").filter(id=number).update(
            kind="text" if question else "text shared" if kind == "text" else kind,
            question=question,
            study_id=study or None,
            condition_id=condition or None,
        )
    classrooms = dict(table("web.Condition").values_list("id", "study__classroom"))
    for job in table("django_tasks_database.DBTaskResult").all():
        name, *arguments = job.args_kwargs["args"]
        if name.startswith("teaching.") or name == "knowledge.forecast":
            arguments = [*arguments, None][:2]  # the second could be left out
            arguments[0] = arguments[0] or classrooms.get(arguments[1])  # 0, for a condition's
        job.args_kwargs["args"] = [f"tutorloop.web.{_JOBS[name]}", *arguments]
        job.task_path = "tutorloop.web.core.jobs.run"
        job.save(update_fields=["args_kwargs", "task_path"])
    editor.connection.check_constraints()  # or PostgreSQL won't alter the table next


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0003_complete_the_log"),
        ("django_tasks_database", "0021_conditional_partial_index_ordering"),
    ]
    operations = [
        # The tables keep their names. Only two columns are named after a renamed model.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                *(migrations.AlterModelTable(old, f"web_{old.lower()}") for old in _RENAMED),
                *(migrations.RenameModel(old, new) for old, new in _RENAMED.items()),
            ],
            database_operations=[
                migrations.RunSQL(f"ALTER TABLE {name} RENAME section_id TO classsection_id")
                for name in ("web_staff_sections", "web_invitation_sections")
            ],
        ),
        # Room for the name of an installed package's policy.
        migrations.AlterField("classroom", "pacing", CharField(max_length=40, default="default")),
        migrations.AlterField("condition", "pacing", CharField(max_length=40)),
        migrations.RemoveConstraint("fittedmodel", "one_model"),
        migrations.RenameField("fittedmodel", "name", "kind"),
        migrations.AddField("fittedmodel", "question", models.TextField(default="")),
        migrations.AddField("fittedmodel", "study", ForeignKey("web.study", CASCADE, null=True)),
        migrations.AddField(
            "fittedmodel", "condition", ForeignKey("web.condition", CASCADE, null=True)
        ),
        migrations.RunPython(convert),
        migrations.AddConstraint(
            "fittedmodel",
            models.UniqueConstraint(
                *("classroom", "kind", "question", Coalesce("study", 0), Coalesce("condition", 0)),
                name="one_model",
            ),
        ),
    ]
