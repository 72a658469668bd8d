"""Appends to the log, and keeps what follows from it in step: marks, flags and reviews."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec
from django.db.backends.utils import CursorWrapper
from fsrs import Card, Rating, Scheduler

from tutorloop import events, grading
from tutorloop.course import Course
from tutorloop.course.posing import pose
from tutorloop.course.template import fill
from tutorloop.dialogue import State, drills
from tutorloop.dialogue.marker import MARKER
from tutorloop.web import catalogue, knowledge, models
from tutorloop.web.lms import passback

MAX_OPEN_FLAGS = 20  # of one kind, in one conversation
# A lesson is met once a day at most, so it has no minute-by-minute learning steps.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


def append(cursor: CursorWrapper, name: str, turn: int, log: Sequence[events.Event]) -> None:
    for start in range(0, len(log), 100):
        rows = [
            (name, turn, events.kind_of(e), getattr(e, "question", ""), events.encode(e).decode())
            for e in log[start : start + 100]
        ]
        cursor.execute(
            "INSERT INTO web_event (conversation_id, turn, kind, question, data) VALUES "
            + ", ".join(["(%s, %s, %s, %s, %s)"] * len(rows)),
            [value for row in rows for value in row],
        )


def advance(
    cursor: CursorWrapper,
    name: str,
    course: Course,
    state: State,
    log: list[events.Event],
    now: float,
) -> None:
    """The sheet is read within the transaction, since a teacher may have just changed it."""
    cursor.execute("SELECT sheet FROM web_conversation WHERE id = %s", [name])
    sheet = grading.Sheet.loads(cursor.fetchone()[0])
    for event in log:
        sheet.add(event, course)
    complete = set(state.plan.lessons) <= set(sheet.finished)
    cursor.execute(
        "UPDATE web_progress SET active = %s, finished = COALESCE(finished, %s), struggle = %s,"
        " question = %s WHERE conversation_id = %s",
        [now, now if complete else None, sheet.struggle, sheet.question, name],
    )
    save(cursor, name, sheet, course, state.plan.lessons)
    if complete and any(isinstance(event, events.Finished) for event in log):
        passback.queue(cursor, name)
    for event in log:
        if isinstance(event, events.Flagged):
            _flag(name, state, course, event)
        elif isinstance(event, events.Answered) and event.marker != MARKER:
            _keep_answer(cursor, name, state.turn - 1, course, event)
        elif isinstance(event, events.Observed):
            knowledge.observe(cursor, name, state.turn - 1, event)
        elif isinstance(event, events.Finished):
            knowledge.after_lesson(name, quiz=course.lessons[event.lesson].quiz)
            if drills.pool(course.lessons[event.lesson]):
                _schedule_review(name, event)


def save(
    cursor: CursorWrapper, name: str, sheet: grading.Sheet, course: Course, lessons: Sequence[str]
) -> None:
    cursor.execute("UPDATE web_conversation SET sheet = %s WHERE id = %s", [sheet.dumps(), name])
    marks = grading.grade(sheet, course, tuple(lessons))
    cursor.execute(
        'UPDATE web_progress SET completion = %s, "first" = %s, latest = %s, best = %s'
        ' WHERE conversation_id = %s AND (completion, "first", latest, best) != (%s, %s, %s, %s)',
        [*marks, name, *marks],
    )
    if cursor.rowcount:
        passback.queue(cursor, name)


def _student_of(name: str) -> int:
    return models.Progress.objects.values_list("student_id", flat=True).get(pk=name)


def _keep_answer(
    cursor: CursorWrapper, name: str, turn: int, course: Course, event: events.Answered
) -> None:
    if event.verdict not in ("correct", "incorrect", "unfinished", "unsure"):
        return
    question = course.sections[event.question].question
    values = msgspec.json.encode(event.values if question and question.varies else {}).decode()
    fields: list[int | str] = [turn, event.question, event.reply, event.reading + values, values]
    cursor.execute(
        "INSERT INTO web_answer (classroom_id, work_id, student_id, turn, question, text, wording,"
        ' "values", verdict, tag) SELECT e.classroom_id, p.conversation_id, e.id,'
        " %s, %s, %s, %s, %s, %s, %s FROM web_progress p"
        " JOIN web_enrolment e ON e.id = p.student_id WHERE p.conversation_id = %s",
        [*fields, event.verdict, event.tag, name],
    )


def _flag(name: str, state: State, course: Course, event: events.Flagged) -> None:
    waiting = models.Flag.objects.filter(work_id=name, open=True, reason=event.reason)
    if waiting.count() >= MAX_OPEN_FLAGS:
        return  # the teacher already has plenty to go on, and the transcript has it all
    answer = _disputed(name, event.question) if event.reason == "dispute" else None
    text, markable = event.text, False
    if answer:
        question = course.sections[answer.question].question
        choosing = (
            answer.marker == MARKER and question and (question.choices or question.can_switch)
        )  # a letter says little
        text = answer.reading if choosing else answer.reply
        scored = {section.address for section in grading.scored(course, state.plan.lessons)}
        markable = answer.role == "main" and state.plan.graded and answer.question in scored
    models.Flag.objects.create(
        work_id=name,
        student_id=_student_of(name),
        reason=event.reason,
        turn=state.turn - 1,
        question=event.question,
        text=text,
        markable=markable,
        context=_context(course, state, answer),
        at=event.time,
    )


def _disputed(name: str, question: str) -> events.Answered:
    asked = models.Event.objects.filter(conversation_id=name, question=question, kind="answered")
    answer = events.decode(asked.latest("id").data)
    assert isinstance(answer, events.Answered)
    return answer


def _context(course: Course, state: State, answer: events.Answered | None) -> str:
    frame = state.stack[-1] if state.stack else None
    section = course.sections.get(answer.question if answer else frame.at if frame else "")
    if section is None or section.question is None:
        return ""
    posed = pose(section, answer.values if answer else frame.values if frame else {})
    asked = [fill(text.source, posed.values) for text in course.owner_of(section).prose]
    asked.append(fill(posed.question.prompt.source, posed.values))
    return catalogue.with_media(
        course, "\n\n".join([*asked, f"The key: {posed.unlettered_answer}"])
    )


def _schedule_review(name: str, event: events.Finished) -> None:
    student = _student_of(name)
    stored = models.Review.objects.filter(student_id=student, lesson=event.lesson).first()
    share = event.right / event.asked if event.asked else 0
    rating = Rating.Good if share >= 0.8 else Rating.Hard if share > 0.5 else Rating.Again
    card = Card.from_dict(stored.card) if stored else Card(card_id=0)
    moment = datetime.fromtimestamp(event.time, UTC)
    card, _ = _SCHEDULER.review_card(card, rating, max(moment, card.last_review or moment))
    models.Review.objects.update_or_create(
        {"card": card.to_dict(), "due": card.due}, student_id=student, lesson=event.lesson
    )
