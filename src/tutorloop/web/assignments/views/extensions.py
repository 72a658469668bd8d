"""More time or another go for one student."""

import time
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy

from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments import deadlines, homework
from tutorloop.web.assignments.time_notices import duration, warn_of_lost_time
from tutorloop.web.chat import conversations, quiz_keys
from tutorloop.web.core import sql
from tutorloop.web.core.filters import when
from tutorloop.web.core.pages import DateAndTime, bound_if_posted, confirm, form_page
from tutorloop.web.models import Assignment, Enrolment, Progress
from tutorloop.web.projections import marks


class ExtensionForm(forms.Form):
    due = DateAndTime(
        label=gettext_lazy("Their due date"),
        required=False,
        help_text=gettext_lazy("Leave it empty to end the extension."),
    )
    despite_answers = forms.BooleanField(
        label=gettext_lazy("Reopen it, although they have read the worked answers"), required=False
    )

    def __init__(
        self, assignment: Assignment, student: Enrolment, work: Progress | None, **arguments: Any
    ) -> None:
        super().__init__(initial={"due": assignment.window(student)[1]}, **arguments)
        self.usual = assignment.section_window(student.section_id)[1]
        if not (work and deadlines.has_read_answers(work) and deadlines.can_carry_on(work)):
            del self.fields["despite_answers"]

    def clean(self) -> None:
        if not (due := self.cleaned_data.get("due")):
            return
        if self.usual is None:
            self.add_error("due", gettext("It has no due date, so there is nothing to extend."))
        elif due <= self.usual:
            advice = gettext("An extension must be later than {usual}, when it is due anyway.")
            self.add_error("due", advice.format(usual=when(self.usual)))
        elif self.cleaned_data.get("despite_answers") is False:
            advice = gettext("They have read the worked answers. Tick this to reopen it anyway.")
            self.add_error("despite_answers", advice)


def _effect(assignment: Assignment, student: Enrolment, work: Progress | None) -> str:
    """Tells a teacher what a later closing time would do to this student's quiz."""
    if work and not deadlines.can_carry_on(work):
        return gettext(
            "They have handed this quiz in, or used all of their minutes, so a later date gives"
            " them nothing. To let them start again, open their transcript and allow another go."
        )
    parts = []
    if work and work.is_over(assignment, student, time.time()):
        parts.append(gettext("They will carry on from where they were."))
        if left := deadlines.time_left(work):
            more = gettext("They have {left} left. To give them more, edit their extra time.")
            parts.append(more.format(left=duration(left)))
    return " ".join([*parts, _answers_warning(assignment, work)]).strip()


def _answers_warning(assignment: Assignment, work: Progress | None) -> str:
    if work and deadlines.has_read_answers(work):
        return gettext("They have read the worked answers.")
    if quiz_keys.are_released(assignment):
        return gettext("The worked answers have been released, so they may have seen them.")
    return ""


@for_staff(teacher=True)
def extend(
    request: HttpRequest, access: StaffAccess, student: int, assignment: int
) -> HttpResponse:
    enrolment = get_object_or_404(access.students(), id=student)
    found = get_object_or_404(homework.set_for(enrolment), id=assignment)
    work = found.work.filter(student=enrolment, counts=True).first() if found.is_quiz else None
    effect = _effect(found, enrolment, work) if found.is_quiz else ""

    @sql.writing()
    def act(form: ExtensionForm) -> HttpResponse:
        found.dates.filter(student=enrolment).delete()
        if due := form.cleaned_data["due"]:
            found.dates.create(student=enrolment, due=due)
        sure = form.cleaned_data.get("despite_answers", False)
        deadlines.refresh(found.work.filter(student=enrolment), despite_answers=sure)
        access.audit(f"{'Gave' if due else 'Ended'} an extension for “{found.title}”.", enrolment)
        if due and effect:
            messages.warning(request, effect)
        if not work:
            this_one = access.classroom.assignments.filter(id=found.id)
            warn_of_lost_time(request, access, this_one, enrolment)
        return redirect("student", access.classroom.id, student)

    form = ExtensionForm(found, enrolment, work, **bound_if_posted(request))
    name = access.name_of(enrolment)
    title = gettext("Extend {found} for {seat}").format(found=found.title, seat=name)
    return form_page(request, form, act, title=title, intro=effect)


@for_staff(teacher=True)
def choose_go(
    request: HttpRequest, access: StaffAccess, conversation: str, action: str
) -> HttpResponse:
    """Sets a go aside, so that the student can start afresh, or makes an earlier one count."""
    work = get_object_or_404(access.work().filter(assignment__isnull=False), pk=conversation)
    assert work.assignment
    title, counting = work.assignment.title, action == "count"

    @sql.writing()
    def act() -> HttpResponse:
        goes = access.work().filter(student=work.student, assignment=work.assignment)
        (goes if counting else goes.filter(pk=work.pk)).update(counts=False)
        goes.filter(pk=work.pk).update(counts=counting)
        conversations.revoke_tokens(goes)
        deadlines.refresh(goes.filter(finished=None))
        marks.announce_grades(sql.ids(goes))
        done = "Counted another" if counting else "Set aside a"
        access.audit(f"{done} go at “{title}”.", work.student)
        return redirect("student", access.classroom.id, work.student_id)

    if counting:
        asking = gettext("Make this go count instead?")
        return confirm(request, act, title=asking, submit=gettext("Count it"))
    intro = gettext(
        "This go is kept, but stops counting. If a quiz has closed, give an extension too."
    )
    if work.assignment.is_quiz:
        intro += " " + _answers_warning(work.assignment, work)
    asking = gettext("Allow another go?")
    return confirm(request, act, title=asking, intro=intro, submit=gettext("Allow it"))
