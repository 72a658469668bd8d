"""Tells students and teachers how long a quiz really gives, since its closing time comes first."""

import time
from collections.abc import Iterable

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext, ngettext

from tutorloop.web.access import StaffAccess
from tutorloop.web.chat.quiz_clock import COUNTDOWN
from tutorloop.web.core.filters import when
from tutorloop.web.models import Assignment, Enrolment, Progress

_NAMED = 5  # students, in a warning


def duration(seconds: float) -> str:
    """Words a length of time, never rounded up, with seconds only where they matter."""
    minutes, rest = divmod(int(seconds + 0.01), 60)
    parts = [ngettext("{n} minute", "{n} minutes", minutes).format(n=minutes)] * bool(minutes)
    if not minutes or (rest and minutes < 10):
        parts.append(ngettext("{n} second", "{n} seconds", rest).format(n=rest))
    return " ".join(parts)


def time_allowed(assignment: Assignment, student: Enrolment, work: Progress | None = None) -> str:
    """Tells a student how long they have, as they start a quiz or go back into it."""
    now, due = time.time(), assignment.window(student)[1]
    limit = (work or Progress(started=now)).seconds_left(assignment, student, now)
    until_close = due.timestamp() - now if due else None
    if until_close is not None and 0 < until_close < (limit or COUNTDOWN):
        words = gettext("You have only {left}, because the quiz closes at {due}.")
        return words.format(left=duration(until_close), due=when(due))
    if limit is None:
        return ""
    if work and work.stopped is None:
        return gettext("You have {left} left.").format(left=duration(limit))
    words = gettext("You have {left} from when you start, and the clock doesn't stop.")
    closing = gettext("It ends sooner if the quiz closes first.") if due else ""
    return f"{words.format(left=duration(limit))} {closing}".strip()


def lost_time(access: StaffAccess, assignment: Assignment, students: Iterable[Enrolment]) -> str:
    """Words a warning about students who can't have all of their minutes before it closes."""
    now, short = timezone.now(), []
    for student in students if assignment.minutes else ():
        (opens, due), minutes = assignment.window(student), assignment.minutes_for(student) or 0
        if due and now < due and (due - max(opens or now, now)).total_seconds() < minutes * 60:
            short.append(student)
    if not short:
        return ""
    short.sort(key=lambda student: -student.extra_time)
    names = [*map(access.name_of, short[:_NAMED]), *["…"] * (len(short) > _NAMED)]
    return ngettext(
        "“{title}” closes too soon for {count} student to have all of their time, with any extra"
        " time: {names}. They will be cut off unless you close it later or give an extension.",
        "“{title}” closes too soon for {count} students to have all of their time, with any extra"
        " time: {names}. They will be cut off unless you close it later or give extensions.",
        len(short),
    ).format(title=assignment.title, count=len(short), names=", ".join(names))


def yet_to_start(access: StaffAccess, assignment: Assignment) -> QuerySet[Enrolment]:
    begun = assignment.work.filter(counts=True).values("student")
    students = access.students().filter(active=True).exclude(id__in=begun)
    return students if assignment.everyone else students.filter(chosen_for=assignment)


def warn_of_lost_time(
    request: HttpRequest, access: StaffAccess, quizzes: QuerySet[Assignment], student: Enrolment
) -> None:
    for quiz in quizzes.exclude(minutes=None).prefetch_related("dates"):
        if warning := lost_time(access, quiz, yet_to_start(access, quiz).filter(id=student.id)):
            messages.warning(request, warning)
