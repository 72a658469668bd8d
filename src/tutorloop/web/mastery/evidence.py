"""What each answer showed of a student's knowledge, and the mastery that it all adds up to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from django.db.backends.utils import CursorWrapper

from tutorloop.grading.evidence import Sign, signs_in_history, signs_in_turn
from tutorloop.tracing.mastery import Mastery
from tutorloop.web.core import fitted_models, jobs, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.mastery import knowledge, training
from tutorloop.web.models import Evidence, Knowledge
from tutorloop.web.projections.change import Change


class _Stored(NamedTuple):
    id: int
    skills: str
    credit: float | None
    ease: float
    places: str


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    _update(cursor, changes)
    _queue_refits([change for change in changes if change.has_results])


def _queue_refits(changes: Sequence[Change]) -> None:
    for classroom in {change.classroom for change in changes}:
        jobs.soon(training.refit_tracer, classroom, queue=jobs.SLOW, after=jobs.REFIT_AFTER)
    forecasts = [change for change in changes if change.is_quiz or change.corrections]
    for classroom in {change.classroom for change in forecasts}:
        if fitted_models.find(ModelKey(classroom, Kind.FORECASTER)):
            only = forecasts[0].student if len(forecasts) == 1 else None
            jobs.soon(training.forecast, classroom, only)


def _update(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    """Updates evidence and mastery, touching only what is new or has changed."""
    stored, new, corrected = _stored(cursor, changes), [], []
    for change in changes:
        for question, sign in _signs(change):
            row = stored[change.conversation, question].pop(sign.turn, None)
            if row is None:
                new.append((change, question, sign))
            elif row.credit != sign.credit:
                corrected.append((change, row, sign.credit))
    owners = {change.conversation: change for change in changes}
    gone = [(owners[key[0]], row) for key, rows in stored.items() for row in rows.values()]
    redone = corrected + [(change, row, None) for change, row in gone]
    if not (students := list({c.student for c, _, _ in new} | {c.student for c, _, _ in redone})):
        return
    query = "SELECT student_id, mastery FROM web_knowledge WHERE student_id IN ({})"
    known = {who: knowledge.loads(text) for who, text in sql.rows_in(cursor, query, students)}
    masteries = defaultdict(Mastery, known)
    for change, row, credit in redone:
        if row.credit is not None:
            masteries[change.student].forget(knowledge.answer_from_row(*row[1:]))
        if credit is not None:
            answer = knowledge.answer_from_row(row.skills, credit, row.ease, row.places)
            masteries[change.student].observe(*answer)
    changed = [(credit, row.id) for _, row, credit in corrected]
    sql.execute_each(cursor, "UPDATE web_evidence SET credit = %s WHERE id = %s", changed)
    deleted = [(row.id,) for _, row in gone]
    sql.execute_each(cursor, "DELETE FROM web_evidence WHERE id = %s", deleted)
    sql.insert(
        cursor,
        "web_evidence (work_id, student_id, turn, question, skills, credit, ease, places)",
        [_observe(masteries[item[0].student], *item) for item in _in_order(new)],
    )
    sql.insert(
        cursor,
        "web_knowledge (student_id, mastery)",
        [(who, msgspec.json.encode(masteries[who]).decode()) for who in students],
        "ON CONFLICT (student_id) DO UPDATE SET mastery = excluded.mastery",
    )


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    for table in (Evidence, Knowledge):
        table.objects.filter(student__in=students).delete()
    apply(cursor, changes)


def _signs(change: Change) -> Iterator[tuple[str, Sign]]:
    for sign in signs_in_turn([(turn, event) for turn, event, _ in change.entries]):
        assert sign.observed
        if sign.observed.question not in change.histories:
            yield sign.observed.question, sign
    for question, history in change.histories.items():
        section = change.course.sections[question]
        # Shared help that names no skill is about none.
        if section.skills or section.lesson in change.course.order:
            yield from ((question, s) for s in signs_in_history(history, quiz=change.is_quiz))


def _stored(
    cursor: CursorWrapper, changes: Sequence[Change]
) -> defaultdict[tuple[str, str], dict[int, _Stored]]:
    """Reads the evidence from the questions that are looked back at, by conversation and turn."""
    asked = defaultdict(list)
    for change in changes:
        for question in change.histories:
            asked[question].append(change.conversation)
    query = (
        "SELECT work_id, turn, id, skills, credit, ease, places FROM web_evidence"
        " WHERE question = %s AND work_id IN ({})"
    )
    stored: defaultdict[tuple[str, str], dict[int, _Stored]] = defaultdict(dict)
    for question, conversations in asked.items():
        for conversation_id, turn, *row in sql.rows_in(cursor, query, conversations, question):
            stored[conversation_id, question][turn] = _Stored(*row)
    return stored


def _in_order(new: Sequence[tuple[Change, str, Sign]]) -> list[tuple[Change, str, Sign]]:
    """Sorts evidence as it was logged, since a student may have had several chats going."""
    ids = {
        (change.conversation, entry.turn): entry.id
        for change in {item[0].conversation: item[0] for item in new}.values()
        for entry in change.entries
    }
    return sorted(new, key=lambda item: ids.get((item[0].conversation, item[2].turn), 0))


def _observe(mastery: Mastery, change: Change, question: str, sign: Sign) -> tuple[object, ...]:
    """Adds an answer to a student's mastery, and returns its row of evidence."""
    skills = change.course.sections[question].topics
    ease = sign.observed.ease if sign.observed else 0
    # What only a teacher marked has no place in the order of the student's answers.
    places = mastery.next_places(skills) if sign.observed else [0] * len(skills)
    if sign.credit is not None:
        mastery.observe(skills, sign.credit, ease, places)
    return (
        *(change.conversation, change.student, sign.turn, question),
        *("\n".join(skills), sign.credit, ease, " ".join(map(str, places))),
    )
