"""The inbox of students' questions, disputes and signs of distress."""

import time

from django.contrib import messages
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from tutorloop import events
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.errors import InputError
from tutorloop.web import projections
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments import overrides
from tutorloop.web.core import sql
from tutorloop.web.core.pages import page_of
from tutorloop.web.labelling.views import questions_in
from tutorloop.web.models import Conversation, Flag
from tutorloop.web.projections.event_log import Entry


@for_staff()
def inbox(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    waiting = "handled" not in request.GET
    flags = access.flags().filter(open=waiting).exclude(reason="marked")
    flags = flags.select_related("work__student", "work__assignment")
    urgent_first = Case(When(reason="distress", then=0), default=1)
    flags = flags.order_by(urgent_first, "at") if waiting else flags.order_by("-at")
    page = page_of(request, flags, 30)
    context = {"page": page, "waiting": waiting, "asked": questions_in(access)}
    return render(request, "assignments/inbox.html", context)


@require_POST
@for_staff()
def answer_flag(request: HttpRequest, access: StaffAccess, flag: int) -> HttpResponse:
    found = get_object_or_404(access.flags().select_related("work__student"), id=flag)
    text = request.POST.get("answer", "").replace("\0", "").strip()
    right = request.POST.get("mark") == "right"
    try:
        if len(text) > MAX_REPLY:
            fault = gettext("A reply can have at most {max_reply:,} characters.")
            raise InputError(fault.format(max_reply=MAX_REPLY))
        with sql.writing() as cursor:
            if not Flag.objects.filter(id=flag, open=True).exists():
                raise InputError(gettext("Someone has already dealt with that one."))
            if right:
                overrides.uphold(access, found)
                text = text or gettext("You were right, and I've changed your mark.")
            stored = Conversation.objects.only("turn", "version").get(id=found.work_id)
            event = events.Replied(
                time=time.time(),
                course=stored.version_id,
                lesson="",
                text=text,
                by=access.staff.user_id,
                turn=found.turn,
            )
            projections.record(cursor, {stored.id: [Entry(stored.turn, event)]})
    except InputError as error:
        messages.error(request, f"{error} Your reply was not sent: {text}" if text else str(error))
    return redirect("inbox", access.classroom.id)
