"""When each student should next go over each lesson that they have finished."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import connection
from django.db.backends.utils import CursorWrapper
from fsrs import Card, Rating, Scheduler

from tutorloop import events
from tutorloop.dialogue import drills
from tutorloop.web.core import sql
from tutorloop.web.models import Review
from tutorloop.web.projections.change import RESULTS, Change

# A lesson is met once a day at most, so it has no minute-by-minute learning steps.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


class _Finish(NamedTuple):
    time: float
    conversation: str
    rating: int


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    touched = [(change, lesson) for change in changes for lesson in _lessons_touched(change)]
    stored = _stored(cursor, touched)
    current = dict(stored)
    for change, lesson in touched:
        conversation_id, finishes = change.conversation, current.get((change.student, lesson), [])
        times = [finish.time for finish in finishes if finish.conversation == conversation_id]
        ends = (event for _, event, _ in change.entries if isinstance(event, events.Finished))
        times += [end.time for end in ends if end.lesson == lesson]
        runs = enumerate(times, 1)
        own = [_Finish(at, conversation_id, _rating(change, lesson, run)) for run, at in runs]
        others = [finish for finish in finishes if finish.conversation != conversation_id]
        current[change.student, lesson] = sorted(own + others)
    sql.insert(
        cursor,
        "web_review (student_id, lesson, finishes, card, due)",
        [
            (*key, json.dumps(finishes), *_schedule(finishes))
            for key, finishes in current.items()
            if finishes != stored.get(key, [])
        ],
        "ON CONFLICT (student_id, lesson) DO UPDATE"
        " SET finishes = excluded.finishes, card = excluded.card, due = excluded.due",
    )


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    Review.objects.filter(student__in=students).delete()
    apply(cursor, changes)


def _lessons_touched(change: Change) -> list[str]:
    lessons = {e.lesson for _, e, _ in change.entries if isinstance(e, RESULTS)}
    finished = sorted(lessons & change.sheet.finished.keys())
    return [name for name in finished if drills.drill_questions(change.course.lessons[name])]


def _stored(
    cursor: CursorWrapper, touched: Sequence[tuple[Change, str]]
) -> dict[tuple[int, str], list[_Finish]]:
    query = "SELECT student_id, finishes FROM web_review WHERE lesson = %s AND student_id IN ({})"
    stored = {}
    for lesson in {lesson for _, lesson in touched}:
        students = [change.student for change, name in touched if name == lesson]
        for student, finishes in sql.rows_in(cursor, query, students, lesson):
            stored[student, lesson] = [_Finish(*finish) for finish in json.loads(finishes)]
    return stored


def _rating(change: Change, lesson: str, run: int) -> int:
    earned, asked = 0.0, 0
    for question, line in change.sheet.lines.items():
        if run in line.tallies and question.partition("#")[0] == lesson:
            unaided, times = line.tallies[run]
            earned += unaided if line.override is None else line.override * times
            asked += times
    share = earned / asked if asked else 0
    return Rating.Good if share >= 0.8 else Rating.Hard if share > 0.5 else Rating.Again


def _schedule(finishes: Sequence[_Finish]) -> tuple[str, object]:
    """Returns the review card that these finishes lead to, and when it is due."""
    card = Card(card_id=0)
    for time, _, rating in finishes:
        card, _ = _SCHEDULER.review_card(card, Rating(rating), datetime.fromtimestamp(time, UTC))
    return json.dumps(card.to_dict()), connection.ops.adapt_datetimefield_value(card.due)
