"""Lets a student back into an open study when the pre-test that excluded them is corrected."""

from collections.abc import Sequence

from django.db.backends.utils import CursorWrapper

from tutorloop.web.core import sql
from tutorloop.web.models import Participant, Visit
from tutorloop.web.projections.change import Change


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    tests = [c.conversation for c in changes if not c.assignment and c.is_quiz and c.finished]
    for some in sql.chunks(tests):
        visits = Visit.objects.filter(work__in=some, stage="pretest", participant__left="excluded")
        still_open = visits.filter(participant__study__status="open")
        for visit in still_open.select_related("work", "participant__study"):
            assert visit.work
            if visit.work.waiting or not visit.participant.study.excludes(visit.work.first):
                Participant.objects.filter(id=visit.participant_id).update(left="")


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)
