"""Each conversation's sheet of marks, and its totals in `Progress`."""

from collections.abc import Sequence

from django.db.backends.utils import CursorWrapper
from django.dispatch import Signal

from tutorloop import grading
from tutorloop.web.core import sql
from tutorloop.web.projections.change import Change

grades_changed = Signal()  # sent with `conversation_ids`, in the transaction that changes them


def announce_grades(conversation_ids: Sequence[str]) -> None:
    """Tells whoever keeps a copy of these conversations' grades that it is out of date."""
    if conversation_ids:
        grades_changed.send(None, conversation_ids=conversation_ids)


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    sheets, totals = [], []
    for change in changes:
        sheet, course = change.sheet, change.course
        for _, event, _ in change.entries:
            sheet.add(event, course)
        for question, history in change.histories.items():
            if line := grading.rebuild(history, course).lines.get(question):
                sheet.lines[question] = line
        figures = (*grading.grade(sheet, course, change.plan.lessons), change.finished)
        change.marks_changed = figures != change.stored
        sheets.append((sheet.dumps(), change.conversation))
        totals.append((*figures, sheet.struggle, sheet.question, change.conversation))
    sql.execute_each(cursor, "UPDATE web_conversation SET sheet = %s WHERE id = %s", sheets)
    sql.execute_each(
        cursor,
        'UPDATE web_progress SET completion = %s, "first" = %s, latest = %s, best = %s,'
        " waiting = %s, finished = %s, struggle = %s, question = %s WHERE conversation_id = %s",
        totals,
    )
    # Only those that changed, since the rest could overwrite a teacher's edits in an LMS.
    announce_grades([c.conversation for c in changes if c.assignment and c.marks_changed])


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)  # which overwrites all that it keeps
