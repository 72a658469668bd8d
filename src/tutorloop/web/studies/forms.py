"""The form that sets a study up."""

from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from tutorloop.errors import InputError
from tutorloop.policies.pacer import FROZEN
from tutorloop.web.access import StaffAccess
from tutorloop.web.core import sql
from tutorloop.web.core.pages import Checkboxes
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Classroom, Study
from tutorloop.web.studies import surveys
from tutorloop.web.teaching.views import TACTIC_CHOICES, pacing_choices

MAX_CONDITIONS = 4
_FROZEN = {FROZEN: gettext_lazy("What this class has learned so far, kept as it is")}
_FORMATS = {
    "": gettext_lazy("As the lesson has them"),
    "words": gettext_lazy("In their own words"),
    "choices": gettext_lazy("Multiple choice"),
}
_FIRST = (
    "title classrooms consent guardian screening pretest ceiling lessons design posttest".split()
)
_LESSONS = ("pretest", "lessons", "posttest")
_PARTS = ("name", "course", "pacing", "tactics", "format", "styles", "link")


def _lines(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows})


class StudyForm(forms.ModelForm):  # type: ignore[type-arg]
    ceiling = forms.IntegerField(
        label=gettext_lazy("Exclude pre-test scores from (%)"),
        required=False,
        min_value=1,
        max_value=100,
    )
    delay_days = forms.IntegerField(
        label=gettext_lazy("Repeat the post-test after (days)"),
        required=False,
        min_value=1,
        max_value=365,
    )
    least_minutes = forms.IntegerField(
        label=gettext_lazy("Flag study shorter than (minutes)"),
        required=False,
        min_value=1,
        max_value=600,
        help_text=gettext_lazy("They stay in the main analysis, and it is repeated without them."),
    )

    class Meta:
        model = Study
        fields = ["title", "consent", "guardian", "screening", "ceiling", "design", "delay_days"]
        fields += ["least_minutes", "survey"]
        widgets = {"consent": _lines(6), "screening": _lines(2), "survey": _lines(4)}
        labels = {
            "consent": gettext_lazy("What students and guardians agree to"),
            "guardian": gettext_lazy("A guardian must agree too"),
        }
        help_texts = {
            "consent": gettext_lazy(
                "Say what it is for, what is recorded, and whom to contact. The page adds"
                " that taking part is a free choice."
            ),
            "screening": gettext_lazy(
                "One question a line, with a * on answers that let a student in: Have you"
                " studied this before? | Yes | No*"
            ),
            "survey": gettext_lazy(
                "One a line. agree: The pace suited me. Or choice: What helped most? | Hints"
                " | Examples. Or open: Anything else?"
            ),
        }

    def __init__(self, access: StaffAccess, study: Study, **arguments: Any) -> None:
        super().__init__(instance=study, **arguments)
        course, room, fields = access.course, access.classroom, self.fields
        lessons, quizzes = [*course.teaching.items()], [*course.quizzes.items()]
        taught = Classroom.taught_by(access.staff.user).filter(archived=False, course=room.course)
        rooms = taught.filter(simulated=room.simulated).values_list("id", "name")
        fields["classrooms"] = forms.TypedMultipleChoiceField(
            label=gettext("Classes"), coerce=int, choices=rooms, widget=Checkboxes
        )
        fields["pretest"] = forms.ChoiceField(label=gettext("Pre-test"), choices=quizzes)
        fields["lessons"] = forms.MultipleChoiceField(choices=lessons, widget=Checkboxes)
        fields["posttest"] = forms.ChoiceField(label=gettext("Post-test"), choices=quizzes)
        self.order_fields(_FIRST)
        fields = self.fields  # ordering made a new one
        last_quiz = quizzes and quizzes[-1][0]
        self.initial = {**self.initial, "classrooms": [room.id], "posttest": last_quiz}
        self.initial["lessons"] = [*course.teaching]
        courses = [(c.slug, c.version.title) for c in catalogue.offered_to(access.staff.user)]
        for at in range(MAX_CONDITIONS):
            needed = at < 2
            fields[f"name{at}"] = forms.CharField(
                label=gettext("Name"), max_length=60, required=needed
            )
            fields[f"course{at}"] = forms.ChoiceField(
                label=gettext("Course, or a variant of it"),
                choices=courses,
                initial=room.course_id,
                required=needed,
            )
            fields[f"pacing{at}"] = forms.ChoiceField(
                label=gettext("Pacing"),
                choices=(pacing_choices() | _FROZEN).items(),
                initial="fixed",
                required=needed,
            )
            fields[f"tactics{at}"] = forms.ChoiceField(
                label=gettext("Ask or tell"),
                choices=(TACTIC_CHOICES | _FROZEN).items(),
                initial="fixed",
                required=needed,
            )
            fields[f"format{at}"] = forms.ChoiceField(
                label=gettext("Open questions"), choices=_FORMATS.items(), required=False
            )
            fields[f"styles{at}"] = forms.BooleanField(
                label=gettext("Teach to each student's interests and style"), required=False
            )
            fields[f"link{at}"] = forms.URLField(
                label=gettext("Or a link to outside material, in place of the tutor"),
                max_length=1000,
                required=False,
                assume_scheme="https",
            )
        if study.pk:
            self.initial |= {name: getattr(study, name) for name in _LESSONS}
            self.initial["classrooms"] = sql.ids(study.classrooms)
            for at, row in enumerate(study.conditions.values(*_PARTS)):
                self.initial |= {f"{name}{at}": value for name, value in row.items()}

    def general(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name[-1].isdecimal()]

    def conditions(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}{at}"] for name in _PARTS] for at in range(MAX_CONDITIONS)]

    def store(self) -> Study:
        typed, study = self.cleaned_data, self.instance
        surveys.screening(typed["screening"]), surveys.survey(typed["survey"])
        rows = [{name: typed[f"{name}{at}"] for name in _PARTS} for at in range(MAX_CONDITIONS)]
        rows = [row for row in rows if row["name"]]
        if len({row["name"].casefold() for row in rows}) < len(rows):
            raise InputError(gettext("Give each condition a different name."))
        if typed["design"] == "both" and len(rows) != 2:
            raise InputError(gettext("For each student to get both, there must be two conditions."))
        if typed["design"] == "class" and len(typed["classrooms"]) < 2 * len(rows):
            raise InputError(
                gettext(
                    "Assigning by class needs two classes for each condition, or a class's"
                    " own ways can't be told from the condition."
                )
            )
        study.pretest, study.lessons, study.posttest = (typed[name] for name in _LESSONS)
        with sql.writing():
            if Study.objects.filter(id=study.pk).exclude(status="draft").exists():
                raise InputError(gettext("It has started, so it can't be changed."))
            study.save()
            study.classrooms.set(typed["classrooms"])
            study.conditions.all().delete()
            for row in rows:
                course = row.pop("course") or study.classroom.course_id
                study.conditions.create(course_id=course, **row)
        saved: Study = study
        return saved
