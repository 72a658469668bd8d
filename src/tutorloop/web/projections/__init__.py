"""What follows from the log: marks, mastery, reviews, the inbox, exclusions and an LMS's grades.

Each module here is the only writer of its tables. `apply` takes new events, whether they come from
a turn or from a teacher, and `rebuild` makes the tables again from whole logs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from django.db.backends.utils import CursorWrapper

from tutorloop.web import event_log, sql
from tutorloop.web.event_log import Entry
from tutorloop.web.models import Progress
from tutorloop.web.projections import (
    answers,
    exclusions,
    flags,
    grades,
    marks,
    mastery,
    refits,
    reviews,
)
from tutorloop.web.projections.change import load

# Marks come first, since the others read the sheet that they leave.
_PROJECTIONS = (marks, mastery, reviews, answers, flags, exclusions, grades, refits)
_STUDENTS_AT_ONCE = 20  # so that a rebuild never holds up a class for long


def record(cursor: CursorWrapper, new: Mapping[str, Sequence[Entry]]) -> None:
    """Append events to class conversations, by id, and bring all that follows up to date."""
    for names in sql.chunks([name for name, entries in new.items() if entries]):
        some = {name: new[name] for name in names}
        event_log.append(cursor, some)
        changes = load(cursor, some)
        for projection in _PROJECTIONS:
            projection.apply(cursor, changes)


def rebuild(
    students: Sequence[int],
    progress: Callable[[Sequence[Sequence[int]]], Iterable[Sequence[int]]] = iter,
) -> int:
    """For these enrolments, from the log alone. Returns how many conversations' marks changed."""
    changed = 0
    for some in progress(list(sql.chunks(students, _STUDENTS_AT_ONCE))):
        with sql.writing() as cursor:
            names = list(Progress.objects.filter(student__in=some).values_list("pk", flat=True))
            changes = load(cursor, event_log.read(cursor, names), afresh=True)
            for projection in _PROJECTIONS:
                projection.rebuild(cursor, some, changes)
            changed += sum(change.marks_changed for change in changes)
    return changed
