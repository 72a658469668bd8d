"""Replies in students' own words, and whether each is still for a teacher to label."""

from collections.abc import Iterator, Sequence

import msgspec
from django.db.backends.utils import CursorWrapper

from tutorloop import events
from tutorloop.dialogue.marker import MARKER
from tutorloop.grading.corrections import JUDGED, MARKED, override_in, regrades_in
from tutorloop.web.core import sql
from tutorloop.web.projections.change import Change

_COLUMNS = (
    'classroom_id student_id question text wording "values" verdict tag batch settled'
).split()


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    sql.insert(
        cursor,
        f"web_answer (work_id, turn, {', '.join(_COLUMNS)})",
        [row for change in changes for row in _new_rows(change)],
        "ON CONFLICT (work_id, turn) DO UPDATE SET "
        + ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS),
    )
    sql.execute_each(
        cursor,
        "UPDATE web_answer SET batch = %s, settled = %s WHERE work_id = %s AND turn = %s",
        [row for change in changes for row in _standings(change)],
    )


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)  # which overwrites the rows in place, since labels point to them


def _is_kept(event: events.Answered) -> bool:
    return event.marker != MARKER and event.verdict in MARKED


def _new_rows(change: Change) -> Iterator[tuple[object, ...]]:
    for turn, event, _ in change.entries:
        if isinstance(event, events.Answered) and _is_kept(event):
            question = change.course.sections[event.question].question
            drawn = event.values if question and question.varies else {}
            values = msgspec.json.encode(drawn).decode()
            yield (
                *(change.conversation, turn, change.classroom, change.student, event.question),
                *(event.reply, event.reading + values, values, event.verdict, event.tag),
                *(None, False),
            )


def _standings(change: Change) -> Iterator[tuple[int | None, bool, str, int]]:
    """Yields each earlier answer's label, and whether something else has settled its mark."""
    for history in change.histories.values():
        answers = [(turn, e) for turn, e in history if isinstance(e, events.Answered)]
        regrades, overridden = regrades_in(history), override_in(history) is not None
        last = max((turn for turn, answer in answers if answer.verdict in JUDGED), default=0)
        for turn, answer in answers:
            if _is_kept(answer):
                regrade = regrades.get(turn)
                label = regrade.label if regrade else None
                by_key = regrade is not None and not label and regrade.verdict != answer.verdict
                replaced = change.is_quiz and turn < last
                settled = by_key or replaced or (overridden and answer.role != "practice")
                yield label, settled, change.conversation, turn
