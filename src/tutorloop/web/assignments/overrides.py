"""A teacher's own mark for one question, or their ruling on a dispute."""

import time

from django.utils.translation import gettext

from tutorloop import events, grading
from tutorloop.dialogue import State
from tutorloop.errors import InputError
from tutorloop.grading.corrections import disputed_in
from tutorloop.web import projections
from tutorloop.web.access import StaffAccess
from tutorloop.web.core import sql
from tutorloop.web.core.filters import percent, words
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Conversation, Flag, Progress
from tutorloop.web.projections import event_log
from tutorloop.web.projections.event_log import Entry


def set_mark(
    access: StaffAccess,
    work: Progress,
    question: str,
    credit: float | None,
    reason: str,
    *,
    tell: bool = True,
) -> None:
    """Sets a teacher's own mark for a question, or with no `credit` restores the tutor's.

    With `tell`, the student's chat says so.
    """
    with sql.writing() as cursor:
        stored = Conversation.objects.get(id=work.pk)
        course, plan = catalogue.load(stored.version_id), State.loads(stored.state).plan
        scored = grading.scored(course, plan.lessons) if plan.graded else ()
        if course.sections.get(question) not in scored:
            fault = gettext("That question doesn't count towards a score, so it has no mark.")
            raise InputError(fault)
        line = grading.Sheet.loads(stored.sheet).lines.get(question, grading.Line())
        if credit is None and line.override is None:
            return
        lesson, told = question.partition("#")[0], ""
        if tell and not course.lessons[lesson].quiz:
            name = "marked.restored" if credit is None else "marked.changed"
            told = course.language.say(name, question=words(question), percent=percent(credit))
        event = events.Overridden(
            time=time.time(),
            course=course.version,
            lesson=lesson,
            question=question,
            credit=credit,
            note=reason,
            by=access.staff.user_id,
            told=told,
        )
        projections.record(cursor, {stored.id: [Entry(stored.turn, event)]})
        mark = "the tutor's own" if credit is None else f"{credit:.0%}"
        access.audit(f"Set the mark for {question} to {mark}. {reason}".strip(), work.student)


def uphold(access: StaffAccess, dispute: Flag) -> None:
    """Marks a disputed answer right. After a miss or a hint, it earns what any such would."""
    if not dispute.markable:
        raise InputError(gettext("That answer doesn't count towards a score, so it has no mark."))
    conversation_id, question = dispute.work_id, dispute.question
    with sql.writing() as cursor:
        history = event_log.histories(cursor, question, [conversation_id])[conversation_id]
        turn, answer = disputed_in(history, dispute.turn)
        if answer.attempt == 1 and not answer.helped:
            # As an own mark, which the transcript's page can take back.
            set_mark(access, dispute.work, question, 1, gettext("From the inbox."), tell=False)
            return
        event = events.Regraded(
            time=time.time(),
            course=answer.course,
            lesson=answer.lesson,
            question=question,
            turn=turn,
            verdict="correct",
            tag="",
            by=access.staff.user_id,
            upheld=True,
        )
        next_turn = Conversation.objects.values_list("turn", flat=True).get(id=conversation_id)
        projections.record(cursor, {conversation_id: [Entry(next_turn, event)]})
        access.audit(f"Marked a later attempt at {question} right.", dispute.work.student)
