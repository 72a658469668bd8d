"""Appends events to the log, and brings all that follows from it up to date."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from django.db.backends.utils import CursorWrapper

from tutorloop.web.core import sql
from tutorloop.web.models import Progress
from tutorloop.web.projections import event_log, marks
from tutorloop.web.projections.change import Change, load
from tutorloop.web.projections.event_log import Entry


class Projection(Protocol):
    """A module that is the only writer of some tables, and makes them from the log."""

    def apply(self, cursor: CursorWrapper, changes: Sequence[Change]) -> None:
        """Takes in new events, whether they come from a turn or from a teacher."""

    def rebuild(
        self, cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]
    ) -> None:
        """Makes these students' rows again, from their whole logs."""


# `web.apps` adds the features' own. Marks come first, since the others read the sheet they leave.
PROJECTIONS: list[Projection] = [marks]
_STUDENTS_AT_ONCE = 20  # so that a rebuild never holds up a class for long


def record(cursor: CursorWrapper, new: Mapping[str, Sequence[Entry]]) -> None:
    """Appends events to class conversations, by id, and brings all that follows up to date."""
    for conversation_ids in sql.chunks([each for each, entries in new.items() if entries]):
        some = {conversation_id: new[conversation_id] for conversation_id in conversation_ids}
        event_log.append(cursor, some)
        changes = load(cursor, some)
        for projection in PROJECTIONS:
            projection.apply(cursor, changes)


def rebuild(
    students: Sequence[int],
    progress: Callable[[Sequence[Sequence[int]]], Iterable[Sequence[int]]] = iter,
) -> int:
    """Remakes these enrolments' records from the log. Returns how many chats' marks changed."""
    changed = 0
    for some in progress(list(sql.chunks(students, _STUDENTS_AT_ONCE))):
        with sql.writing() as cursor:
            conversation_ids = sql.ids(Progress.objects.filter(student__in=some))
            changes = load(cursor, event_log.read(cursor, conversation_ids), afresh=True)
            for projection in PROJECTIONS:
                projection.rebuild(cursor, some, changes)
            changed += sum(change.marks_changed for change in changes)
    return changed
