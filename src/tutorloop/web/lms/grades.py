"""Sends grades to the LMS.

A grade is queued in the transaction that changes it, and read afresh when it is sent. So none is
lost, and sending one twice or late does no harm.
"""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db import connection
from django.db.models import F
from django.utils import timezone

from tutorloop.web.core import sql
from tutorloop.web.core.server_log import log
from tutorloop.web.lms import members
from tutorloop.web.models import Identity, UnsentGrade

if TYPE_CHECKING:
    from tutorloop.web.lms.services import Connector

LINGER = 300  # seconds that unfinished work waits, so that not every reply is a call
FIRST_WAIT, LONGEST_WAIT = 5, 900
BATCH = 200
_QUEUE = (
    "INSERT INTO web_unsent (link_id, student_id, changes, due, tries, problem)"
    " SELECT p.assignment_id, p.student_id, 1,"
    " CASE WHEN p.finished IS NULL AND p.counts THEN %s ELSE 0.0 END, 0, ''"
    " FROM web_progress p JOIN web_link l ON l.assignment_id = p.assignment_id"
    " WHERE p.conversation_id = %s AND l.line_item != ''"
    " ON CONFLICT (link_id, student_id) DO UPDATE SET changes = web_unsent.changes + 1,"
    " due = CASE WHEN excluded.due < web_unsent.due THEN excluded.due ELSE web_unsent.due END"
)


def queue(conversation_ids: Sequence[str], **_: object) -> None:
    """Queues the grades of those conversations that are for an LMS's items."""
    with connection.cursor() as cursor:
        due = time.time() + LINGER
        sql.execute_each(cursor, _QUEUE, [(due, each) for each in conversation_ids])


def send_due() -> None:
    due = UnsentGrade.objects.filter(due__lte=time.time(), link__context__platform__enabled=True)
    rows = due.select_related("link__context__platform", "link__assignment", "student")
    if not (batch := list(rows.order_by("due", "id")[:BATCH])):
        return
    from tutorloop.web.lms import services

    connectors: dict[int, services.Connector | None] = {}
    for row in batch:
        platform = row.link.context.platform
        if platform.id not in connectors:
            connectors[platform.id] = services.Connector(platform)
        try:
            if connector := connectors[platform.id]:
                _send(connector, row)
        except services.LmsError as error:
            log.warning("A grade did not reach %s. %s", platform.name, error)
            wait = min(FIRST_WAIT * 2 ** min(row.tries, 10), LONGEST_WAIT)
            failed = UnsentGrade.objects.filter(id=row.id)
            if error.down:
                connectors[platform.id] = None
                others = due.filter(link__context__platform=platform)
                with sql.writing():  # they go first next time, in case the fault is this one's
                    others.update(due=time.time() + wait, tries=F("tries") + 1, problem=str(error))
            failed.update(due=time.time() + wait + 0.1, tries=row.tries + 1, problem=str(error))


def _send(connector: "Connector", row: UnsentGrade) -> None:
    from pylti1p3.assignments_grades import AssignmentsGradesService
    from pylti1p3.grade import Grade

    from tutorloop.web.lms import services

    assignment = row.link.assignment
    unchanged = UnsentGrade.objects.filter(id=row.id, changes=row.changes)
    provider = members.provider_of(row.link.context.platform_id)
    identity = Identity.objects.filter(provider=provider, user=row.student.user_id).first()
    stamp = timezone.now().isoformat(timespec="milliseconds")
    work = assignment.work.filter(student=row.student, counts=True).first()
    over = work and work.is_over(assignment, row.student, time.time())
    if work and assignment.is_quiz and not over:  # a rising mark would give the answers away
        unchanged.update(due=time.time() + LINGER, tries=0, problem="")
        return
    if identity and row.student.active:
        grade = Grade().set_user_id(identity.subject).set_timestamp(stamp)
        if work:
            share = work.score(assignment) if row.link.sends_score else work.completion
            grade.set_score_given(round(100 * share, 2)).set_score_maximum(100)
        # With no score, it clears the mark of a go that was set aside.
        activity = "Completed" if over else "InProgress" if work else "Initialized"
        marking = "NotReady" if not work else "PendingManual" if work.waiting else "FullyGraded"
        grade.set_activity_progress(activity).set_grading_progress(marking)
        with services.explaining_errors():
            AssignmentsGradesService(
                connector, {"scope": [services.SCORES], "lineitem": row.link.line_item}
            ).put_grade(grade)
    if not unchanged.delete()[0]:
        UnsentGrade.objects.filter(id=row.id).update(tries=0, problem="")
