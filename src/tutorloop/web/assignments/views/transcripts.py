"""Reading a student's conversation, changing a mark in it, and the inbox of flags."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy

from tutorloop import grading
from tutorloop.dialogue import State
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments import overrides
from tutorloop.web.assignments.views.results import OUTCOMES
from tutorloop.web.chat import conversations
from tutorloop.web.core.pages import bound_if_posted, form_page
from tutorloop.web.courses import catalogue
from tutorloop.web.courses.worked_answers import with_latest_key
from tutorloop.web.models import StoredTurn

TURNS_A_PAGE = 300


@for_staff()
def transcript(request: HttpRequest, access: StaffAccess, conversation: str) -> HttpResponse:
    everything = access.work().select_related("student", "assignment", "conversation")
    work = get_object_or_404(everything, pk=conversation)
    stored, asked = work.conversation, request.GET.get("turn", "")
    turn = int(asked) if asked.isdecimal() and len(asked) < 7 else 0
    turn = stored.turn - 1 if asked == "last" else turn
    start = turn - turn % TURNS_A_PAGE
    end = start + TURNS_A_PAGE
    turns = StoredTurn.objects.filter(conversation=stored, number__gte=start, number__lt=end)
    flags = work.flags.all()
    said = conversations.messages_in(turns, flags, end)
    if access.names_hidden:  # the screen is on show
        for_a_person = flags.filter(reason__in=("distress", "question"))
        private = set(for_a_person.values_list("turn", flat=True))
        said = [m for m in said if m["turn"] not in private and m["kind"] != "teacher"]
    course, sheet = catalogue.load(stored.version_id), grading.Sheet.loads(stored.sheet)
    plan, rows = State.loads(stored.state).plan, []
    counting = work.assignment.counting if work.assignment else "first"
    for question in grading.scored(course, plan.lessons) if plan.graded else ():
        line = sheet.lines.get(question.address, grading.Line())
        outcome = OUTCOMES.get(line.ending, gettext("Not reached"))
        if line.ending == "unsure" and not line.waiting:
            outcome = gettext("Marked by a teacher")
        rows.append((question, line, outcome, line.credit(counting)))
    context = {
        "work": work,
        "score": plan.graded and grading.Score(getattr(work, counting), work.waiting),
        "said": said,
        "rows": rows,
        "earlier": start - 1 if start else None,
        "later": end if end < stored.turn else None,
    }
    return render(request, "assignments/transcript.html", context)


class MarkForm(forms.Form):
    credit = forms.IntegerField(
        label=gettext_lazy("Mark (%)"),
        min_value=0,
        max_value=100,
        required=False,
        help_text=gettext_lazy("Leave it empty to go back to the tutor's mark."),
    )
    reason = forms.CharField(max_length=200, required=False)


@for_staff()
def override(
    request: HttpRequest, access: StaffAccess, conversation: str, lesson: str, name: str
) -> HttpResponse:
    work = get_object_or_404(access.work(), pk=conversation)
    stored, address = work.conversation, f"{lesson}#{name}"
    course = catalogue.load(stored.version_id)
    line = grading.Sheet.loads(stored.sheet).lines.get(address, grading.Line())

    def act(form: MarkForm) -> HttpResponse:
        credit, reason = form.cleaned_data["credit"], form.cleaned_data["reason"]
        overrides.set_mark(access, work, address, None if credit is None else credit / 100, reason)
        return redirect("transcript", access.classroom.id, conversation)

    credit = line.credit(work.assignment.counting if work.assignment else "first")
    initial = {"credit": None if line.waiting or credit is None else grading.percentage(credit)}
    intro = gettext("It is waiting for a mark.") if line.waiting else ""
    if tries := [wrong.reading for wrong in line.wrong]:
        intro += " " + gettext("Marked wrong: {tries}.").format(tries=" / ".join(tries))
    return form_page(
        request,
        MarkForm(initial=initial, **bound_if_posted(request)),
        act,
        title=gettext("Change {student}'s mark").format(student=access.name_of(work.student)),
        intro=intro,
        shown=with_latest_key(access.course, course, address, line) if line.role else None,
    )
