"""Each conversation's sheet of marks, and its totals in `Progress`."""

from collections.abc import Sequence

from django.db.backends.utils import CursorWrapper

from tutorloop import grading
from tutorloop.web import sql
from tutorloop.web.projections.change import Change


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
    sql.each(cursor, "UPDATE web_conversation SET sheet = %s WHERE id = %s", sheets)
    sql.each(
        cursor,
        'UPDATE web_progress SET completion = %s, "first" = %s, latest = %s, best = %s,'
        " waiting = %s, finished = %s, struggle = %s, question = %s WHERE conversation_id = %s",
        totals,
    )


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)  # which overwrites all that it keeps
