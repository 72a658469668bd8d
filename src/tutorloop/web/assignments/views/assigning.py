"""Setting work: assignments, their dates, and when a quiz's answers are released."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from tutorloop.course.skills import skills_of
from tutorloop.errors import InputError
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments import deadlines, homework
from tutorloop.web.assignments.time_notices import lost_time, yet_to_start
from tutorloop.web.chat import quiz_keys
from tutorloop.web.core import sql
from tutorloop.web.core.filters import words
from tutorloop.web.core.pages import (
    Checkboxes,
    DateAndTime,
    bound_if_posted,
    form_page,
    redirect_within,
    whole_number,
)
from tutorloop.web.mastery.knowledge import groups_by_need
from tutorloop.web.models import Assignment
from tutorloop.web.projections import marks

_COLUMNS = {"title", "lessons", "kind", "opens", "due", "minutes", "counts"}


class AssignmentForm(forms.Form):
    def __init__(self, access: StaffAccess, assignment: Assignment, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.assignment, self.sections = assignment, list(access.classroom.sections.all())
        course, fields, quiz = access.course, self.fields, assignment.is_quiz
        lessons = list((course.quizzes if quiz else course.teaching).items())
        self.course = course
        zone = access.classroom.time_zone.replace("_", " ")
        fields["title"] = forms.CharField(max_length=100)
        # Once anyone has begun, their score is out of these questions.
        if not (assignment.pk and assignment.work.exists()):
            fields["lessons"] = (
                forms.ChoiceField(label=gettext("Quiz"), choices=lessons)
                if quiz
                else forms.MultipleChoiceField(choices=lessons, widget=Checkboxes)
            )
        if quiz:
            kinds = Assignment.Kind.choices[1:]
            fields["kind"] = forms.ChoiceField(label=gettext("Used as"), choices=kinds)
        in_zone = gettext("In {zone} time. Leave it empty to open it now.").format(zone=zone)
        fields["opens"] = DateAndTime(required=False, help_text=in_zone)
        if quiz:
            advice = gettext("It stops then, even for someone with minutes or extra time left.")
            fields["due"] = DateAndTime(label=gettext("Closes"), help_text=advice)
        else:
            advice = gettext("Late work is accepted, and shown as late.")
            fields["due"] = DateAndTime(required=False, help_text=advice)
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
                fields[f"section-{section.id}-{name}"] = DateAndTime(
                    label=f"{section}: {verb}", required=False
                )
        fields["students"] = forms.TypedMultipleChoiceField(
            coerce=int,
            choices=[
                (s.id, access.name_of(s))
                for s in access.students().filter(active=True).only("name")
            ],
            required=False,
            widget=Checkboxes,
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
            self.initial["students"] = sql.ids(assignment.students)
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
        for name in typed.keys() & _COLUMNS:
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
            marks.announce_grades(sql.ids(assignment.work.all()))


@for_staff(teacher=True)
def new_assignment(request: HttpRequest, access: StaffAccess, kind: str) -> HttpResponse:
    if not (access.course.quizzes if kind == "quiz" else access.course.teaching):
        news = gettext("This course has no {kind}. A lesson with “kind: quiz” is a quiz.")
        messages.error(request, news.format(kind=kind))
        return redirect("class", access.classroom.id)
    assignment = Assignment(classroom=access.classroom, kind=kind, lessons=[])
    title = gettext("Set a quiz") if kind == "quiz" else gettext("Set lessons")
    return _edit(request, access, assignment, title)


@for_staff(teacher=True)
def edit_assignment(request: HttpRequest, access: StaffAccess, assignment: int) -> HttpResponse:
    found = get_object_or_404(access.classroom.assignments.all(), id=assignment)
    if "delete" in request.POST and not found.work.exists():
        found.delete()
        return redirect("class", access.classroom.id)
    return _edit(request, access, found, gettext("Edit {found}").format(found=found.title))


def _edit(
    request: HttpRequest, access: StaffAccess, assignment: Assignment, title: str
) -> HttpResponse:
    def act(form: AssignmentForm) -> HttpResponse:
        if "delete" in request.POST:
            raise InputError(gettext("Someone has begun it, so it can't be deleted."))
        form.save()
        if assignment.is_quiz:
            _warn(request, access, Assignment.objects.get(id=assignment.id))
        if {"counts", "due"} & set(form.changed_data) and assignment.work.exists():
            access.audit(f"Changed the due date or the run that counts for “{assignment.title}”.")
        return redirect("class", access.classroom.id)

    form = AssignmentForm(access, assignment, **bound_if_posted(request))
    delete = assignment.pk and "lessons" in form.fields and gettext("Delete it")
    return form_page(
        request, form, act, template="assignments/assign.html", title=title, delete=delete
    )


def _warn(request: HttpRequest, access: StaffAccess, quiz: Assignment) -> None:
    prefetch_related_objects([quiz], "dates")
    if warning := lost_time(access, quiz, yet_to_start(access, quiz)):
        messages.warning(request, warning)
    if quiz_keys.still_taking(quiz) and (readers := quiz_keys.readers(quiz)):
        warning = gettext(
            "Students in this class who have already read this quiz's worked answers: {readers:,}."
            " They may use them, or tell others."
        )
        messages.warning(request, warning.format(readers=readers))


@require_POST
@for_staff(teacher=True)
def release(request: HttpRequest, access: StaffAccess, assignment: int) -> HttpResponse:
    found = get_object_or_404(access.classroom.assignments.exclude(kind="lessons"), id=assignment)
    if (choice := request.POST.get("answers", "")) in Assignment.Answers.values:
        Assignment.objects.filter(id=found.id).update(answers=choice)
        access.audit(f"Set the worked answers of “{found.title}” to: {choice}.")
    return redirect("assignment", access.classroom.id, assignment)


@require_POST
@for_staff(teacher=True)
def assign(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    """Sets some skills' lessons for one student, or for all who need the first skill."""
    lesson_of, student = skills_of(access.course).lesson_of, request.POST.get("student", "")
    skills = [skill for skill in request.POST.getlist("skill") if skill in lesson_of]
    chosen = groups_by_need(access).get(skills[0], []) if skills and not student else []
    if whole_number(student):
        chosen = list(access.students().filter(id=student).values_list("id", flat=True))
    lessons = [*dict.fromkeys(lesson_of[skill] for skill in skills)]
    try:
        homework.refuse_if_too_long(access.course, lessons)
    except InputError as error:
        messages.error(request, str(error))
        return redirect_within(request.POST.get("next", ""))
    if skills and chosen:
        name = f"Practice: {', '.join(map(words, skills))}"[:100]
        with sql.writing():
            same = {"title": name, "kind": "lessons", "everyone": False}
            made = access.classroom.assignments.filter(**same).first()
            made = made or access.classroom.assignments.create(lessons=lessons, **same)
            made.students.add(*chosen)
        messages.success(request, f"“{name}” is set. You can give it a due date from the overview.")
    else:
        messages.error(request, gettext("Nobody needs that any more, so nothing was set."))
    return redirect_within(request.POST.get("next", ""))
