"""Setting work: assignments, their dates, and when a quiz's answers are released."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from tutorloop.errors import InputError
from tutorloop.web import deadlines, homework, quiz_keys, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.lms import passback
from tutorloop.web.models import Assignment
from tutorloop.web.views.shared import Moment, Ticks, form_page, posted
from tutorloop.web.views.timing import lost_time, yet_to_start


class AssignmentForm(forms.Form):
    def __init__(self, desk: Desk, assignment: Assignment, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.assignment, self.sections = assignment, list(desk.classroom.sections.all())
        course, fields, quiz = desk.course, self.fields, assignment.is_quiz
        lessons = [
            (n, course.lessons[n].title) for n in course.order if course.lessons[n].quiz == quiz
        ]
        self.course = course
        zone = desk.classroom.time_zone.replace("_", " ")
        fields["title"] = forms.CharField(max_length=100)
        # Once anyone has begun, their score is out of these questions.
        if not (assignment.pk and assignment.work.exists()):
            fields["lessons"] = (
                forms.ChoiceField(label=gettext("Quiz"), choices=lessons)
                if quiz
                else forms.MultipleChoiceField(choices=lessons, widget=Ticks)
            )
        if quiz:
            fields["kind"] = forms.ChoiceField(
                label=gettext("Used as"), choices=Assignment.Kind.choices[1:]
            )
        fields["opens"] = Moment(
            required=False,
            help_text=gettext("In {zone} time. Leave it empty to open it now.").format(zone=zone),
        )
        fields["due"] = (
            Moment(
                label=gettext("Closes"),
                help_text=gettext(
                    "It stops then, even for someone with minutes or extra time left."
                ),
            )
            if quiz
            else Moment(
                required=False, help_text=gettext("Late work is accepted, and shown as late.")
            )
        )
        if quiz:
            fields["minutes"] = forms.IntegerField(
                label=gettext("Time limit (minutes)"), required=False, min_value=1, max_value=1440
            )
        else:
            fields["counts"] = forms.ChoiceField(
                label=gettext("Which run counts"), choices=Assignment.Counts
            )
        for section in self.sections:
            for name, verb in (("opens", "opens"), ("due", "closes" if quiz else "due")):
                fields[f"section-{section.id}-{name}"] = Moment(
                    label=f"{section}: {verb}", required=False
                )
        fields["students"] = forms.TypedMultipleChoiceField(
            coerce=int,
            choices=[
                (s.id, desk.name(s)) for s in desk.students().filter(active=True).only("name")
            ],
            required=False,
            widget=Ticks,
            help_text=gettext("Tick nobody to set it for the whole class.")
            if assignment.everyone
            else gettext("Anyone who has begun it keeps it."),
        )
        if not assignment.everyone:  # so that having nobody left never means everybody
            fields["everyone"] = forms.BooleanField(
                label=gettext("Set it for the whole class instead"), required=False
            )
        self.initial = vars(assignment) | {
            "lessons": assignment.lessons[0] if quiz and assignment.lessons else assignment.lessons
        }
        if assignment.pk:
            self.initial["students"] = list(assignment.students.values_list("id", flat=True))
            for dates in assignment.dates.filter(section__isnull=False):
                self.initial[f"section-{dates.section_id}-opens"] = dates.opens
                self.initial[f"section-{dates.section_id}-due"] = dates.due

    def section_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("section-")]

    def clean(self) -> None:
        typed = self.cleaned_data
        if isinstance(typed.get("lessons"), str):
            typed["lessons"] = [typed["lessons"]]
        try:
            homework.refuse_if_too_long(self.course, typed.get("lessons", ()))
        except InputError as error:
            self.add_error("lessons", str(error))
        for prefix in ("", *(f"section-{section.id}-" for section in self.sections)):
            opens, due = (typed.get(prefix + name) or typed.get(name) for name in ("opens", "due"))
            if opens and due and due <= opens and "due" not in self.errors:
                self.add_error(prefix + "due", gettext("This must be later than when it opens."))

    @sql.writing()
    def save(self) -> None:
        typed, assignment = self.cleaned_data, self.assignment
        for name in typed.keys() & {
            "title",
            "lessons",
            "kind",
            "opens",
            "due",
            "minutes",
            "counts",
        }:
            setattr(assignment, name, typed[name])
        assignment.everyone = typed.get("everyone", not typed["students"])
        assignment.save()
        # The form doesn't list removed students, who still have it if they are put back.
        chosen = [*typed["students"], *assignment.students.filter(active=False)]
        assignment.students.set([] if assignment.everyone else chosen)
        assignment.dates.filter(section__isnull=False).delete()
        for section in self.sections:
            dates = {name: typed[f"section-{section.id}-{name}"] for name in ("opens", "due")}
            if any(dates.values()):
                assignment.dates.create(section=section, **dates)
        deadlines.refresh(assignment.work.all())
        if "counts" in self.changed_data:
            passback.queue_all(assignment.work.all())


@at_desk(teacher=True)
def new_assignment(request: HttpRequest, desk: Desk, kind: str) -> HttpResponse:
    course = desk.course
    if not any(course.lessons[name].quiz == (kind == "quiz") for name in course.order):
        messages.error(
            request,
            gettext("This course has no {kind}. A lesson with “kind: quiz” is a quiz.").format(
                kind=kind
            ),
        )
        return redirect("class", desk.classroom.id)
    assignment = Assignment(classroom=desk.classroom, kind=kind, lessons=[])
    return _edit(
        request,
        desk,
        assignment,
        gettext("Set a quiz") if kind == "quiz" else gettext("Set lessons"),
    )


@at_desk(teacher=True)
def edit_assignment(request: HttpRequest, desk: Desk, assignment: int) -> HttpResponse:
    found = get_object_or_404(desk.classroom.assignments.all(), id=assignment)
    if "delete" in request.POST and not found.work.exists():
        found.delete()
        return redirect("class", desk.classroom.id)
    return _edit(request, desk, found, gettext("Edit {found}").format(found=found.title))


def _edit(request: HttpRequest, desk: Desk, assignment: Assignment, title: str) -> HttpResponse:
    def act(form: AssignmentForm) -> HttpResponse:
        if "delete" in request.POST:
            raise InputError(gettext("Someone has begun it, so it can't be deleted."))
        form.save()
        if assignment.is_quiz:
            _warn(request, desk, Assignment.objects.get(id=assignment.id))
        if (
            assignment.pk
            and {"counts", "due"} & set(form.changed_data)
            and assignment.work.exists()
        ):
            desk.note(f"Changed the due date or the run that counts for “{assignment.title}”.")
        return redirect("class", desk.classroom.id)

    form = AssignmentForm(desk, assignment, **posted(request))
    delete = assignment.pk and "lessons" in form.fields and gettext("Delete it")
    return form_page(
        request,
        form,
        act,
        template="assign.html",
        desk=desk,
        title=title,
        submit=gettext("Save"),
        delete=delete,
    )


def _warn(request: HttpRequest, desk: Desk, quiz: Assignment) -> None:
    prefetch_related_objects([quiz], "dates")
    if warning := lost_time(desk, quiz, yet_to_start(desk, quiz)):
        messages.warning(request, warning)
    if quiz_keys.still_taking(quiz) and (readers := quiz_keys.readers(quiz)):
        warning = gettext(
            "Students in this class who have already read this quiz's worked answers: {readers:,}."
            " They may use them, or tell others."
        )
        messages.warning(request, warning.format(readers=readers))


@require_POST
@at_desk(teacher=True)
def release(request: HttpRequest, desk: Desk, assignment: int) -> HttpResponse:
    found = get_object_or_404(desk.classroom.assignments.exclude(kind="lessons"), id=assignment)
    if (choice := request.POST.get("answers", "")) in Assignment.Answers.values:
        Assignment.objects.filter(id=found.id).update(answers=choice)
        desk.note(f"Set the worked answers of “{found.title}” to: {choice}.")
    return redirect("assignment", desk.classroom.id, assignment)
