"""One conversation's new events, with what a projection needs to know to apply them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
from django.db.backends.utils import CursorWrapper

from tutorloop import events, grading
from tutorloop.course import Course
from tutorloop.dialogue import Plan
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.projections import event_log
from tutorloop.web.projections.event_log import Entry

RESULTS = events.Finished | events.Correction


@dataclass
class Change:
    conversation: str
    student: int
    classroom: int
    assignment: int | None
    course: Course
    plan: Plan
    entries: Sequence[Entry]
    sheet: grading.Sheet  # as it was, until `marks` has brought it up to date
    stored: tuple[float | None, ...]  # the grade and the time of finishing, before these events
    was_finished: bool
    marks_changed: bool = False
    # The whole history of each question whose past these events change or refer to.
    histories: dict[str, grading.Log] = field(default_factory=dict)

    @property
    def is_quiz(self) -> bool:
        return self.course.lessons[self.plan.lessons[0]].quiz

    @property
    def finished(self) -> float | None:
        done, lessons = self.sheet.finished, self.plan.lessons
        return max(done.values()) if all(name in done for name in lessons) else None

    @property
    def corrections(self) -> list[events.Correction]:
        return [e for _, e, _ in self.entries if isinstance(e, events.Correction)]

    @property
    def has_results(self) -> bool:
        """Whether a lesson was finished or a mark changed, which is what models learn from."""
        return any(isinstance(e, RESULTS) for _, e, _ in self.entries)


class _Planned(msgspec.Struct):
    plan: Plan


_PLAN_IN_STATE = msgspec.json.Decoder(_Planned)
_QUERY = (
    "SELECT c.id, e.id, e.classroom_id, p.assignment_id, c.version_id, c.state, c.sheet,"
    ' p.completion, p."first", p.latest, p.best, p.waiting, p.finished FROM web_conversation c'
    " JOIN web_progress p ON p.conversation_id = c.id JOIN web_enrolment e ON e.id = p.student_id"
    " WHERE c.id IN ({})"
)


def load(
    cursor: CursorWrapper, new: Mapping[str, Sequence[Entry]], *, afresh: bool = False
) -> list[Change]:
    """Gathers the facts about events that are in the log already. With `afresh`, they are all."""
    changes, looking_back = [], defaultdict(list)
    for row in sql.rows_in(cursor, _QUERY, list(new)):
        conversation_id, student, classroom, assignment, version, state, sheet, *stored = row
        change = Change(
            conversation=conversation_id,
            student=student,
            classroom=classroom,
            assignment=assignment,
            course=catalogue.load(version),
            plan=_PLAN_IN_STATE.decode(state).plan,
            entries=new[conversation_id],
            sheet=grading.Sheet.loads("" if afresh else sheet),
            stored=tuple(stored),
            was_finished=stored[-1] is not None and not afresh,
        )
        changes.append(change)
        for question in _looked_back_at(change):
            looking_back[question].append(change)
    for question, group in looking_back.items():
        logs = event_log.histories(cursor, question, [change.conversation for change in group])
        for change in group:
            change.histories[question] = logs[change.conversation]
    return changes


def _looked_back_at(change: Change) -> set[str]:
    return {
        question
        for _, event, _ in change.entries
        if (question := getattr(event, "question", ""))
        and (
            isinstance(event, events.Correction | events.Flagged)
            or question in change.sheet.corrected
            or change.course.lessons[event.lesson].back
        )
    }
