"""Hands in quizzes whose time has run out, and reopens them when a teacher gives more."""

import time

from django.db.models import F, Q, QuerySet

from tutorloop.dialogue import State
from tutorloop.dialogue.quiz import GRACE
from tutorloop.grading import Sheet
from tutorloop.web.chat import conversations
from tutorloop.web.core import sql
from tutorloop.web.models import Conversation, Progress

_AT_ONCE = 300  # quizzes handed in, so that the other chores get their turn


def hand_in_overdue() -> None:
    """Hands in the quizzes of students who closed the tab. Pages go by the clock meanwhile."""
    late = Progress.objects.filter(finished=None, conversation__closes__lt=time.time() - 2 * GRACE)
    for conversation_id in list(late.values_list("pk", flat=True)[:_AT_ONCE]):
        hand_in(conversation_id)


def hand_in(conversation: str) -> None:
    """Hands in a quiz as of when its time ran out. Does nothing to one that is still open."""
    owner = Conversation.objects.filter(id=conversation).values_list("user", flat=True).first()
    with sql.writing(only=owner or 0):
        stored = Conversation.objects.filter(id=conversation, progress__finished=None).first()
        if stored and stored.closes and (late := stored.closes + GRACE + 0.001) < time.time():
            _nudge(stored, late)


def _nudge(stored: Conversation, now: float) -> None:
    """Plays a jump to the quiz, at which the engine hands it in or reopens it by its deadline."""
    conversations.play(conversations.Snapshot.of(stored), "", stored.lessons[0], now, idle=True)


def has_read_answers(work: Progress) -> bool:
    return Sheet.loads(work.conversation.sheet).read_answers


def time_left(work: Progress) -> float | None:
    """Returns the seconds of its time limit that a quiz has left, or had when it was cut off."""
    assert work.assignment
    moment = min(time.time(), work.conversation.closes or time.time())
    return work.seconds_left(work.assignment, work.student, moment)


def can_carry_on(work: Progress) -> bool:
    """Says whether a later closing time would let a student answer more of a quiz."""
    stored = work.conversation
    if work.finished and not State.loads(stored.state).records[stored.lessons[0]].parked:
        return False  # they handed it in themselves
    left = time_left(work)
    return left is None or left >= 1


def refresh(work: QuerySet[Progress], *, despite_answers: bool = False) -> None:
    """Moves quizzes' closing times, after a change of dates, section or extra time.

    Whoever was cut off gets back the time that they had left, unless they have since read the
    worked answers. Their clock stays stopped until they return.
    """
    timed_out = Q(finished__gt=F("conversation__closes"))
    quizzes = work.filter(Q(finished=None) | timed_out, counts=True, assignment__isnull=False)
    quizzes = quizzes.exclude(assignment__kind="lessons").select_related("student", "conversation")
    with sql.writing():
        now = time.time()
        for item in quizzes.prefetch_related("assignment__dates"):
            assert item.assignment
            stored, due = item.conversation, item.assignment.window(item.student)[1]
            cut_off = stored.closes is not None and stored.closes < now
            if cut_off:
                open_again = due is None or due.timestamp() > now
                barred = has_read_answers(item) and not despite_answers
                if barred or not (open_again and can_carry_on(item)):
                    continue
                item.stopped = item.stopped or stored.closes
                item.save(update_fields=["stopped"])
            # A deadline that is moved into the past stops the quiz now, not back then.
            closes = item.closes(item.assignment, item.student)
            if (closes := closes and max(closes, now - GRACE)) != stored.closes:
                stored.closes = closes
                stored.save(update_fields=["closes"])
            if item.finished:
                _nudge(stored, now)
