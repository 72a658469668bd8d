"""Reading a student's conversation, changing a mark in it, and the inbox of flags."""

import time

from django import forms
from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop import events, grading
from tutorloop.dialogue import State
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.errors import InputError
from tutorloop.web import catalogue, conversations, overrides, projections, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.event_log import Entry
from tutorloop.web.models import Conversation, Flag, Turn
from tutorloop.web.views.answers import questions_in
from tutorloop.web.views.learning import as_marked
from tutorloop.web.views.questions import OUTCOMES
from tutorloop.web.views.shared import form_page, page_of, posted

TURNS_A_PAGE = 300


@at_desk()
def transcript(request: HttpRequest, desk: Desk, conversation: str) -> HttpResponse:
    everything = desk.work().select_related("student", "assignment", "conversation")
    work = get_object_or_404(everything, pk=conversation)
    stored, asked = work.conversation, request.GET.get("turn", "")
    turn = int(asked) if asked.isdecimal() and len(asked) < 7 else 0
    turn = stored.turn - 1 if asked == "last" else turn
    start = turn - turn % TURNS_A_PAGE
    end = start + TURNS_A_PAGE
    turns = Turn.objects.filter(conversation=stored, number__gte=start, number__lt=end)
    flags = work.flags.all()
    said = conversations.messages_in(turns, flags, end)
    if desk.names_hidden:  # the screen is on show
        private = set(
            flags.filter(reason__in=("distress", "question")).values_list("turn", flat=True)
        )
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
        "desk": desk,
        "work": work,
        "score": plan.graded and grading.Score(getattr(work, counting), work.waiting),
        "said": said,
        "rows": rows,
        "earlier": start - 1 if start else None,
        "later": end if end < stored.turn else None,
    }
    return render(request, "transcript.html", context)


class MarkForm(forms.Form):
    credit = forms.IntegerField(
        label=gettext_lazy("Mark (%)"),
        min_value=0,
        max_value=100,
        required=False,
        help_text=gettext_lazy("Leave it empty to go back to the tutor's mark."),
    )
    reason = forms.CharField(max_length=200, required=False)


@at_desk()
def override(
    request: HttpRequest, desk: Desk, conversation: str, lesson: str, name: str
) -> HttpResponse:
    work = get_object_or_404(desk.work(), pk=conversation)
    stored, address = work.conversation, f"{lesson}#{name}"
    course = catalogue.load(stored.version_id)
    line = grading.Sheet.loads(stored.sheet).lines.get(address, grading.Line())

    def act(form: MarkForm) -> HttpResponse:
        credit, reason = form.cleaned_data["credit"], form.cleaned_data["reason"]
        overrides.set_mark(desk, work, address, None if credit is None else credit / 100, reason)
        return redirect("transcript", desk.classroom.id, conversation)

    credit = line.credit(work.assignment.counting if work.assignment else "first")
    initial = {"credit": None if line.waiting or credit is None else grading.percentage(credit)}
    intro = gettext("It is waiting for a mark.") if line.waiting else ""
    if tries := [wrong.reading for wrong in line.wrong]:
        intro += " " + gettext("Marked wrong: {tries}.").format(tries=" / ".join(tries))
    return form_page(
        request,
        MarkForm(initial=initial, **posted(request)),
        act,
        desk=desk,
        title=gettext("Change {student}'s mark").format(student=desk.name(work.student)),
        intro=intro,
        shown=as_marked(desk.course, course, address, line) if line.role else None,
        submit=gettext("Save"),
    )


@at_desk()
def inbox(request: HttpRequest, desk: Desk) -> HttpResponse:
    waiting = "handled" not in request.GET
    flags = desk.flags().filter(open=waiting).exclude(reason="marked")
    flags = flags.select_related("work__student", "work__assignment")
    urgent_first = Case(When(reason="distress", then=0), default=1)
    page = page_of(
        request, flags.order_by(urgent_first, "at") if waiting else flags.order_by("-at"), 30
    )
    context = {"desk": desk, "page": page, "waiting": waiting, "asked": questions_in(desk)}
    return render(request, "inbox.html", context)


@require_POST
@at_desk()
def answer_flag(request: HttpRequest, desk: Desk, flag: int) -> HttpResponse:
    found = get_object_or_404(desk.flags().select_related("work__student"), id=flag)
    text = request.POST.get("answer", "").replace("\0", "").strip()
    right = request.POST.get("mark") == "right"
    try:
        if len(text) > MAX_REPLY:
            raise InputError(
                gettext("A reply can have at most {max_reply:,} characters.").format(
                    max_reply=MAX_REPLY
                )
            )
        with sql.writing() as cursor:
            if not Flag.objects.filter(id=flag, open=True).exists():
                raise InputError(gettext("Someone has already dealt with that one."))
            if right:
                overrides.uphold(desk, found)
                text = text or gettext("You were right, and I've changed your mark.")
            stored = Conversation.objects.only("turn", "version").get(id=found.work_id)
            stamp = (time.time(), stored.version_id, "")
            event = events.Replied(*stamp, text, desk.post.user_id, found.turn)
            projections.record(cursor, {stored.id: [Entry(stored.turn, event)]})
    except InputError as error:
        messages.error(request, f"{error} Your reply was not sent: {text}" if text else str(error))
    return redirect("inbox", desk.classroom.id)
