"""Changing marks: regrading after a key is fixed, and overriding one. Both only add to the log."""

import time
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from django.utils.translation import gettext

from tutorloop import events, grading
from tutorloop.course import Course, Section
from tutorloop.course.findings import Mistake
from tutorloop.course.parameters import Values, draw_value
from tutorloop.course.posing import pose
from tutorloop.dialogue.marker import MARKER
from tutorloop.dialogue.questions import GUIDE
from tutorloop.errors import InputError
from tutorloop.maths import MathsError
from tutorloop.web import catalogue, knowledge, progress, sql
from tutorloop.web.access import Desk
from tutorloop.web.models import Assignment, Conversation, Event, Progress

Log = list[tuple[int, events.Event]]  # with the turn of each


class Change(NamedTuple):
    work: Progress
    regrades: list[events.Regraded]
    replies: list[str]
    before: float
    after: float


class Proposal(NamedTuple):
    changes: list[Change]
    unmarkable: int  # replies to numbers that the question no longer has
    reworded: bool  # so the old replies may have answered something else
    unfinished: int  # students who are still on an older version


def override(desk: Desk, work: Progress, question: str, credit: float | None, reason: str) -> None:
    with sql.writing() as cursor:
        stored = Conversation.objects.get(id=work.pk)
        course, lessons = catalogue.load(stored.version_id), stored.lessons
        if question not in {section.address for section in grading.scored(course, lessons)}:
            raise InputError(
                gettext("That question doesn't count towards a score, so it has no mark.")
            )
        lesson, sheet = question.partition("#")[0], grading.Sheet.loads(stored.sheet)
        event = events.Overridden(
            time.time(), course.version, lesson, question, credit, reason, desk.post.user_id
        )
        sheet.add(event, course)
        progress.append(cursor, stored.id, stored.turn, [event])
        progress.save(cursor, stored.id, sheet, course, lessons)
        mark = "the tutor's own" if credit is None else f"{credit:.0%}"
        desk.note(f"Set the mark for {question} to {mark}. {reason}".strip(), work.student)


def propose(desk: Desk, assignment: Assignment, question: Section, *, lower: bool) -> Proposal:
    """Mark past replies with the course's current key. With `lower`, marks may also go down."""
    current, now = desk.course, time.time()
    work = desk.work().filter(assignment=assignment)
    logs = _logs(list(work.values_list("pk", flat=True)), question.address)
    changes, unmarkable, reworded, unfinished = [], 0, False, 0
    marked: dict[object, tuple[str, str] | None] = {}
    for item in work.select_related("student", "conversation"):
        log, old = logs[item.pk], catalogue.load(item.conversation.version_id)
        asked = old.sections.get(question.address)
        if not (asked and asked.question and question.question):
            continue
        reworded |= asked.question.prompt.source != question.question.prompt.source
        unfinished += old.version != current.version and item.finished is None
        latest = {e.turn: e.verdict for _, e in log if isinstance(e, events.Regraded)}
        regrades, replies = [], []
        for turn, event in log:
            if not isinstance(event, events.Answered) or event.tag == "carried-forward":
                continue
            if old.version == current.version and turn not in latest:
                continue
            # A choice's letter belongs to the old order, but its text still means the same.
            reply = (
                event.reading
                if asked.question.choices or asked.question.can_switch or event.marker == GUIDE
                else event.reply
            )
            if (key := (reply, *event.values.items())) not in marked:
                marked[key] = _mark(current, question, event.values, reply)
            if (result := marked[key]) is None:
                unmarkable += 1
                continue
            was, is_ = latest.get(turn, event.verdict) == "correct", result[0] == "correct"
            # Own words were judged by a model or a person, which no key overrules.
            if was != is_ and (is_ or (lower and event.marker in (MARKER, GUIDE))):
                stamp = (now, current.version, event.lesson)
                regrades.append(
                    events.Regraded(*stamp, event.question, turn, *result, desk.post.user_id)
                )
                replies.append(reply)
        if regrades:
            sheet = _regraded(item.conversation, log, regrades)
            scored = grading.scored(old, item.conversation.lessons)
            after = grading.score(sheet, scored, assignment.counting)
            changes.append(Change(item, regrades, replies, item.score(assignment), after))
    return Proposal(changes, unmarkable, reworded, unfinished)


def regrade(desk: Desk, assignment: Assignment, question: Section, *, lower: bool) -> int:
    """Propose again within the transaction, since students may have answered since the preview."""
    with sql.writing():
        changes = propose(desk, assignment, question, lower=lower).changes
        apply([(change.work, event) for change in changes for event in change.regrades])
        desk.note(f"Regraded {question.address} in “{assignment.title}”: {len(changes)} changed.")
    return len(changes)


def apply(regrades: Sequence[tuple[Progress, events.Regraded]]) -> None:
    """Log new verdicts on one question, and bring the marks into line with them."""
    by_work = defaultdict(list)
    for work, event in regrades:
        by_work[work].append(event)
    with sql.writing() as cursor:
        logs = _logs([work.pk for work in by_work], regrades[0][1].question) if regrades else {}
        for work, new in by_work.items():
            stored = work.conversation
            progress.append(cursor, stored.id, stored.turn, new)
            sheet, course = (
                _regraded(stored, logs[stored.id], new),
                catalogue.load(stored.version_id),
            )
            progress.save(cursor, stored.id, sheet, course, stored.lessons)
            knowledge.regrade(work, new)


def _regraded(stored: Conversation, log: Log, regrades: list[events.Regraded]) -> grading.Sheet:
    sheet, address = grading.Sheet.loads(stored.sheet), regrades[0].question
    whole = [*log, *((0, event) for event in regrades)]
    if line := grading.rebuild(whole, catalogue.load(stored.version_id)).lines.get(address):
        sheet.lines[address] = line
    return sheet


def _logs(work: Sequence[str], question: str) -> dict[str, Log]:
    """Each conversation's events for one question, with those that tell its runs apart."""
    rows = Event.objects.filter(conversation__in=work, question__in=(question, ""))
    rows = rows.exclude(kind__in=("decided", "finished", "jumped")).order_by("id")
    logs = defaultdict(list)
    for name, turn, data in rows.values_list("conversation_id", "turn", "data"):
        logs[name].append((turn, events.decode(data)))
    return logs


def _mark(course: Course, question: Section, drawn: Values, reply: str) -> tuple[str, str] | None:
    values: dict[str, str] = {}
    try:
        for parameter in course.owner_of(question).parameters:
            # A formula is worked out again, since that may be what was fixed.
            name, formula = parameter.name, parameter.is_formula
            values[name] = draw_value(parameter, values, Random(0)) if formula else drawn[name]
        mark, branch = pose(question, values).mark(reply)
    except (KeyError, Mistake, MathsError):
        return None
    if question.question and question.question.choices and not mark.reading:
        return None
    return mark.verdict, branch.tag if branch else mark.note
