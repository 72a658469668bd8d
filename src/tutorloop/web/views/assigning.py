"""Setting work: assignments, their dates, extensions and second goes."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy

from tutorloop import grading
from tutorloop.errors import InputError
from tutorloop.web import homework, records, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.lms import passback
from tutorloop.web.models import Assignment
from tutorloop.web.views.shared import Moment, Ticks, confirm, form_page, posted

MAX_QUESTIONS = 300  # every reply rewrites the marks for all of them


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
                help_text=gettext("Worked answers are shown once it has closed for everyone."),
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
            help_text=gettext("Tick nobody to set it for the whole class."),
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
        lessons = typed.get("lessons", ())
        if (
            isinstance(lessons, list)
            and len(grading.scored(self.course, tuple(lessons))) > MAX_QUESTIONS
        ):
            self.add_error(
                "lessons",
                gettext("That is over {max_questions} questions. Set it in parts.").format(
                    max_questions=MAX_QUESTIONS
                ),
            )
        for prefix in ("", *(f"section-{section.id}-" for section in self.sections)):
            opens, due = (typed.get(prefix + name) or typed.get(name) for name in ("opens", "due"))
            if opens and due and due <= opens and "due" not in self.errors:
                self.add_error(prefix + "due", gettext("This must be later than when it opens."))

    @sql.writing()
    def save(self) -> None:
        typed, assignment = self.cleaned_data, self.assignment
        if isinstance(typed.get("lessons"), str):
            typed["lessons"] = [typed["lessons"]]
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
        assignment.everyone = not typed["students"]
        assignment.save()
        assignment.students.set(typed["students"])
        assignment.dates.filter(section__isnull=False).delete()
        for section in self.sections:
            dates = {name: typed[f"section-{section.id}-{name}"] for name in ("opens", "due")}
            if any(dates.values()):
                assignment.dates.create(section=section, **dates)
        homework.refresh_deadlines(assignment.work.all())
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


class ExtensionForm(forms.Form):
    due = Moment(
        label=gettext_lazy("Their due date"),
        required=False,
        help_text=gettext_lazy("Leave it empty to end the extension."),
    )


@at_desk(teacher=True)
def extend(request: HttpRequest, desk: Desk, student: int, assignment: int) -> HttpResponse:
    seat = get_object_or_404(desk.students(), id=student)
    found = get_object_or_404(homework.set_for(seat), id=assignment)

    @sql.writing()
    def act(form: ExtensionForm) -> HttpResponse:
        found.dates.filter(student=seat).delete()
        if due := form.cleaned_data["due"]:
            found.dates.create(student=seat, due=due)
        homework.refresh_deadlines(seat.work.all())
        desk.note(f"{'Gave' if due else 'Ended'} an extension for “{found.title}”.", seat)
        return redirect("student", desk.classroom.id, student)

    form = ExtensionForm(initial={"due": found.window(seat)[1]}, **posted(request))
    title = gettext("Extend {found} for {seat}").format(found=found.title, seat=desk.name(seat))
    return form_page(request, form, act, desk=desk, title=title, submit=gettext("Save"))


@at_desk(teacher=True)
def choose_go(request: HttpRequest, desk: Desk, conversation: str, action: str) -> HttpResponse:
    """Set a go aside, so that the student can start afresh, or make an earlier one count again."""
    work = get_object_or_404(desk.work().filter(assignment__isnull=False), pk=conversation)
    assert work.assignment
    title, counting = work.assignment.title, action == "count"

    @sql.writing()
    def act() -> HttpResponse:
        goes = desk.work().filter(student=work.student, assignment=work.assignment)
        (goes if counting else goes.filter(pk=work.pk)).update(counts=False)
        goes.filter(pk=work.pk).update(counts=counting)
        records.revoke(goes)
        passback.queue_all(goes)
        desk.note(
            f"{'Counted another' if counting else 'Set aside a'} go at “{title}”.", work.student
        )
        return redirect("student", desk.classroom.id, work.student_id)

    if counting:
        return confirm(
            request,
            act,
            desk=desk,
            title=gettext("Make this go count instead?"),
            submit=gettext("Count it"),
        )
    intro = gettext(
        "This go is kept, but stops counting. If a quiz has closed, give an extension too."
    )
    return confirm(
        request,
        act,
        desk=desk,
        title=gettext("Allow another go?"),
        intro=intro,
        submit=gettext("Allow it"),
    )
