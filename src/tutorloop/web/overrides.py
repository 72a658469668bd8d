"""A teacher's own mark for one question."""

import time

from django.utils.translation import gettext

from tutorloop import events, grading
from tutorloop.dialogue import State
from tutorloop.errors import InputError
from tutorloop.web import catalogue, projections, sql
from tutorloop.web.access import Desk
from tutorloop.web.event_log import Entry
from tutorloop.web.filters import percent, words
from tutorloop.web.models import Conversation, Progress


def set_mark(
    desk: Desk,
    work: Progress,
    question: str,
    credit: float | None,
    reason: str,
    *,
    tell: bool = True,
) -> None:
    """With no `credit`, it goes back to the tutor's. With `tell`, the student's chat says so."""
    with sql.writing() as cursor:
        stored = Conversation.objects.get(id=work.pk)
        course, plan = catalogue.load(stored.version_id), State.loads(stored.state).plan
        scored = grading.scored(course, plan.lessons) if plan.graded else ()
        if course.sections.get(question) not in scored:
            raise InputError(
                gettext("That question doesn't count towards a score, so it has no mark.")
            )
        line = grading.Sheet.loads(stored.sheet).lines.get(question, grading.Line())
        if credit is None and line.override is None:
            return
        lesson, told = question.partition("#")[0], ""
        if tell and not course.lessons[lesson].quiz:
            name = "marked.restored" if credit is None else "marked.changed"
            told = course.language.say(name, question=words(question), percent=percent(credit))
        stamp = (time.time(), course.version, lesson)
        event = events.Overridden(*stamp, question, credit, reason, desk.post.user_id, told)
        projections.record(cursor, {stored.id: [Entry(stored.turn, event)]})
        mark = "the tutor's own" if credit is None else f"{credit:.0%}"
        desk.note(f"Set the mark for {question} to {mark}. {reason}".strip(), work.student)
