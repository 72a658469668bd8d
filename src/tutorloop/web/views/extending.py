"""More time or another go for one student."""

import time
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy

from tutorloop.web import deadlines, homework, quiz_keys, records, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.filters import when
from tutorloop.web.lms import passback
from tutorloop.web.models import Assignment, Enrolment, Progress
from tutorloop.web.views.shared import Moment, confirm, form_page, posted
from tutorloop.web.views.timing import duration, warn_of_lost_time


class ExtensionForm(forms.Form):
    due = Moment(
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
    """What a later closing time does to a quiz."""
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


@at_desk(teacher=True)
def extend(request: HttpRequest, desk: Desk, student: int, assignment: int) -> HttpResponse:
    seat = get_object_or_404(desk.students(), id=student)
    found = get_object_or_404(homework.set_for(seat), id=assignment)
    work = found.work.filter(student=seat, counts=True).first() if found.is_quiz else None
    effect = _effect(found, seat, work) if found.is_quiz else ""

    @sql.writing()
    def act(form: ExtensionForm) -> HttpResponse:
        found.dates.filter(student=seat).delete()
        if due := form.cleaned_data["due"]:
            found.dates.create(student=seat, due=due)
        sure = form.cleaned_data.get("despite_answers", False)
        deadlines.refresh(found.work.filter(student=seat), despite_answers=sure)
        desk.note(f"{'Gave' if due else 'Ended'} an extension for “{found.title}”.", seat)
        if due and effect:
            messages.warning(request, effect)
        if not work:
            warn_of_lost_time(request, desk, desk.classroom.assignments.filter(id=found.id), seat)
        return redirect("student", desk.classroom.id, student)

    form = ExtensionForm(found, seat, work, **posted(request))
    title = gettext("Extend {found} for {seat}").format(found=found.title, seat=desk.name(seat))
    return form_page(
        request, form, act, desk=desk, title=title, intro=effect, submit=gettext("Save")
    )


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
        deadlines.refresh(goes.filter(finished=None))
        passback.queue_all(goes)
        desk.note(
            f"{'Counted another' if counting else 'Set aside a'} go at “{title}”.", work.student
        )
        return redirect("student", desk.classroom.id, work.student_id)

    if counting:
        asking = gettext("Make this go count instead?")
        return confirm(request, act, desk=desk, title=asking, submit=gettext("Count it"))
    intro = gettext(
        "This go is kept, but stops counting. If a quiz has closed, give an extension too."
    )
    if work.assignment.is_quiz:
        intro += " " + _answers_warning(work.assignment, work)
    asking = gettext("Allow another go?")
    return confirm(request, act, desk=desk, title=asking, intro=intro, submit=gettext("Allow it"))
