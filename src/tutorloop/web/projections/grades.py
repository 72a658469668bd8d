"""Queues the grades that an LMS no longer has right."""

from collections.abc import Sequence

from django.db.backends.utils import CursorWrapper

from tutorloop.web.lms import passback
from tutorloop.web.projections.change import Change


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    passback.queue(cursor, [c.conversation for c in changes if c.assignment and c.marks_changed])


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)  # sending the rest too could overwrite a teacher's edits in the LMS
