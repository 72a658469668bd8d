"""A timed quiz while it runs: the student's other chats are shut, and a stopped clock restarts."""

import time

from django.utils.translation import gettext

from tutorloop.dialogue.quiz import GRACE
from tutorloop.errors import InputError
from tutorloop.web.core import sql
from tutorloop.web.models import Conversation, Progress

COUNTDOWN = 3 * 3600  # seconds. A quiz that closes sooner shows a clock, even with no time limit
_RUNNING = (
    "SELECT a.title FROM web_conversation c JOIN web_progress p ON p.conversation_id = c.id"
    " JOIN web_assignment a ON a.id = p.assignment_id"
    " JOIN web_enrolment e ON e.id = p.student_id JOIN web_classroom r ON r.id = e.classroom_id"
    " WHERE c.user_id = %s AND c.closes > %s AND (c.closes < %s OR a.minutes IS NOT NULL)"
    " AND p.finished IS NULL AND p.stopped IS NULL AND p.counts AND e.active AND NOT r.archived"
)


def running(user: int, now: float) -> str | None:
    """Returns the title of any quiz that a student is taking against the clock, in any class."""
    row = sql.one_row(_RUNNING, user, now - GRACE, now + COUNTDOWN)
    return str(row[0]) if row else None


def refuse_while_running(user: int, now: float) -> None:
    if title := running(user, now):
        advice = gettext("Lessons and practice are closed until you hand in “{title}”.")
        raise InputError(advice.format(title=title))


def restart(conversation: str, user: int) -> float | None:
    """Restarts the clock of a student who is back in a reopened quiz. Returns when it closes."""
    with sql.writing(only=user):
        work = Progress.objects.select_related("assignment", "student").get(pk=conversation)
        assert work.assignment
        if work.stopped is not None:
            work.paused, work.stopped = work.paused + time.time() - work.stopped, None
            work.save(update_fields=["paused", "stopped"])
        closes = work.closes(work.assignment, work.student)
        Conversation.objects.filter(id=conversation).update(closes=closes)
    return closes
